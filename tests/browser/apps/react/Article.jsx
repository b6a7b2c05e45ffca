import { use, useEffect, useState } from "react";

const load = (path) => fetch(path).then((reply) => reply.json());
const loadingArticle = load("/api/article");

export default function Article() {
  const article = use(loadingArticle);
  const [tides, setTides] = useState([]);
  useEffect(() => void load("/api/tides").then(setTides), []);
  return (
    <article>
      <title>{article.title}</title>
      <h1>{article.title}</h1>
      {article.paragraphs.map((text) => (
        <p key={text}>{text}</p>
      ))}
      <p style={{ display: "none" }}>Saved as a draft</p>
      <table>
        <thead>
          <tr><th>Port</th><th>Height</th></tr>
        </thead>
        <tbody>
          {tides.map(({ port, height }) => (
            <tr key={port}><td>{port}</td><td>{height}</td></tr>
          ))}
        </tbody>
      </table>
    </article>
  );
}
