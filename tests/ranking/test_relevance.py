import pytest

from odysseus_web_mcp.messages.search import Hit
from odysseus_web_mcp.ranking.relevance import is_relevant
from tests.providers.recordings import OFF_TOPIC, WITH_RESULTS, recorded
from tests.support.shared_data import needs_data

GOOD = {file: query for file, (query, _, _) in WITH_RESULTS.items() if file != OFF_TOPIC}


def hits(titles):
    return [Hit(title, "https://a.example/", "", "p") for title in titles.split("|")]


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("running shoes reviewed", "Run shoe reviews|A review of shoes"),
        ("pyhton dictionry comprehention", "Python dictionary comprehension|Python: a dictionary"),
        ("recieve", "Receive: its meaning|How to receive"),
        ("nyc", "New York City|Visit New York City"),
        ("k8s", "Kubernetes|What is Kubernetes?"),
        ("猫", "ネコ|ねこのきもち"),
        ("rtx4090 price", "GeForce RTX 4090 prices"),
        ("fb login", "Facebook: log in or sign up|Log into Facebook"),
        ("Steuererklärung Frist", "Abgabefrist für die Einkommensteuererklärung"),
        ("cafe creme", "Café crème"),
        ("ＰＹＴＨＯＮ ｇｉｌ", "Python's GIL"),
        (
            '"borrow checker" site:rust-lang.org -java filetype:pdf OR intitle:lifetimes',
            "The borrow checker",
        ),
        ("site:example.org", "Anything at all"),
        ("the who", "A rock band"),
        ("C++", "A reference"),
        (
            "why does my sourdough bread come out dense and gummy after an overnight proof",
            "Dense sourdough: causes|Gummy bread",
        ),
        ("广州天河区平均房价", "天河房价走势_广州楼市|广州二手房均价"),
        ("广州房价", "廣州房價走勢|廣州樓價"),
        ("東京の天気はどうですか", "東京都の天気予報|今日の天気"),
        ("서울의 날씨는", "서울 날씨 예보"),
        ("ร้านอาหารอร่อยกรุงเทพ", "รวมร้านอาหารในกรุงเทพมหานคร"),
        ("столица Франции", "Франция и её столицы"),
        ("भारत की राजधानी", "भारत की राजधानियाँ"),
        ("أسعار الذهب", "سعر الذهب اليوم|ذهب وأسعار"),
        ("東京の天気", "Tokyo weather forecast|Weather in Japan"),
        ("python 列表推导式", "Python list comprehensions|Python lists"),
        ("tokyo weather", "東京都の天気予報|今日の天気"),
        ("moscow weather", "Погода в Москве"),
        ("Wetter in München", "The weather forecast for Munich"),
        ("population of germany", "Die Zahl der Einwohner von Deutschland"),
    ],
)
def test_relevant(query, titles):
    assert is_relevant(query, hits(titles))


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("python asyncio cancel task", "Welcome to Python|Python (snake)|Download Python"),
        ("trio nursery", "Trio: the definition|Trio, a card game"),
        ("best mechanical keyboard", "Best Buy|The meaning of best|Best Western"),
        ("how to renew a passport", "How: a definition|How to use how"),
        ("2026 tax brackets", "2026 calendar|Holidays in 2026"),
        ("rust borrow checker -java site:a.example", "Java for beginners|Java news"),
        ("Los Angeles weather", "Learn to code in the browser|A tutorial for the web"),
        ("go ai", "Good rain|Google said"),
        ("广州天河区平均房价", "广州_百科|广州市人民政府|广州旅游攻略"),
        ("東京の天気", "大阪のおいしいラーメン|猫の飼い方"),
        ("ร้านอาหารอร่อยกรุงเทพ", "ผลฟุตบอลเมื่อคืน"),
        ("столица Франции", "Рецепт борща|Купить шины"),
    ],
)
def test_irrelevant(query, titles):
    assert not is_relevant(query, hits(titles))


def test_no_results_are_not_relevant():
    assert not is_relevant("anything", [])


@needs_data
def test_results_about_the_year_alone_are_irrelevant():
    results = recorded(OFF_TOPIC).hits
    assert not is_relevant(WITH_RESULTS[OFF_TOPIC][0], results)
    assert is_relevant("2026年节假日安排", results)


@needs_data
@pytest.mark.parametrize("file", GOOD)
def test_a_recording_answers_its_own_query_and_no_other(file):
    results = recorded(file).hits
    assert {query for query in GOOD.values() if is_relevant(query, results)} == {GOOD[file]}
