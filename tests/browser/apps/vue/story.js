import { onMounted, ref } from "vue";

const load = (path) => fetch(path).then((reply) => reply.json());

export default {
  async setup() {
    const tides = ref([]);
    onMounted(async () => (tides.value = await load("/api/tides")));
    const article = await load("/api/article");
    document.title = article.title;
    return { article, tides };
  },
  template: `
    <article>
      <h1>{{ article.title }}</h1>
      <p v-for="text in article.paragraphs">{{ text }}</p>
      <p v-show="false">Saved as a draft</p>
      <table>
        <thead><tr><th>Port</th><th>Height</th></tr></thead>
        <tbody><tr v-for="tide in tides"><td>{{ tide.port }}</td><td>{{ tide.height }}</td></tr></tbody>
      </table>
    </article>`,
};
