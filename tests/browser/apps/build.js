// Production builds, split into chunks as real apps are: dist/react/ and dist/vue/.
import { rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

await rm("dist", { recursive: true, force: true });
for (const [name, entry] of [["react", "react/main.jsx"], ["vue", "vue/main.js"]]) {
  await build({
    entryPoints: [entry],
    outdir: `dist/${name}`,
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    jsx: "automatic",
    alias: { vue: "vue/dist/vue.esm-bundler.js" }, // the build that compiles templates
    define: { "process.env.NODE_ENV": '"production"' },
  });
  await writeFile(
    `dist/${name}/index.html`,
    `<!doctype html><title>App</title><script type="module" src="/main.js"></script>
<noscript>You need to enable JavaScript to run this app.</noscript><div id="app"></div>`,
  );
}
