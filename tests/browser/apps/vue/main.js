import { createApp, defineAsyncComponent } from "vue";

createApp({
  components: { Story: defineAsyncComponent(() => import("./story.js")) },
  template: `
    <nav><a href="/">Home</a> <a href="/about">About</a></nav>
    <Suspense><Story /><template #fallback><p>Loading…</p></template></Suspense>`,
}).mount("#app");
