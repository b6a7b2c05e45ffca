"""Question words and the commonest particles, unfolded: each reader folds in its own way."""

STOP_WORDS = """
what which who whom whose when where why how many much do does did is are was were be been
can could should would the a an of in on at to for from by with and or it its this that i
my you there about has have had as
wer wen wem wann wo warum wie welche welcher welches welchen welchem viele der die das den
dem des ein eine ist sind und von zu im wurde wurden
que quoi qui quel quelle quels quelles quand comment pourquoi combien le la les un une du
de est et en qué quién cuál cuáles cuándo dónde cómo cuánto cuántos cuántas el los las es
del por y se qual quais quem quando onde quanto quantos o da che chi quale perché il di
ce cine când unde cum câte câți care
что кто где когда как почему сколько какой какая какое какие каких каком в на и с по
τι ποιος ποια ποιο ποιοι ποιες πότε πού πώς γιατί πόσο πόσα πόσοι πόσες ο η το του της των
και είναι
ne nedir neden nasıl nerede hangi kaç kim kimdir mi bir ve
ما ماذا من متى أين كيف لماذا كم هل هو هي في على التي الذي
क्या कौन कब कहाँ क्यों कैसे किस किसने कितने कितना कितनी है हैं था थे थी का की के में से को ने
gì nào bao nhiêu của là apa siapa kapan berapa bagaimana yang
"""
