import { Suspense, lazy } from "react";
import { createRoot } from "react-dom/client";

const Article = lazy(() => import("./Article.jsx"));

createRoot(document.getElementById("app")).render(
  <>
    <nav>
      <a href="/">Home</a> <a href="/about">About</a>
    </nav>
    <Suspense fallback={<p>Loading…</p>}>
      <Article />
    </Suspense>
  </>,
);
