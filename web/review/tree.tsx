import { useEffect, useRef } from "preact/hooks";
import type { FileChange } from "../../src/api/page-types.js";
import { Icon } from "../parts/icons.js";
import { fileInView, showFile } from "./keys.js";
import type { Marks } from "./marks.js";

interface Folder {
  folders: Map<string, Folder>;
  files: FileChange[];
}

function treeOf(files: FileChange[]): Folder {
  const root: Folder = { folders: new Map(), files: [] };
  for (const file of files) {
    let folder = root;
    for (const name of file.path.split("/").slice(0, -1)) {
      const inner = folder.folders.get(name) ?? { folders: new Map(), files: [] };
      folder.folders.set(name, inner);
      folder = inner;
    }
    folder.files.push(file);
  }
  return root;
}

/** In the order of the tree: each folder's folders, and then its files. */
export function inTreeOrder(files: FileChange[]): FileChange[] {
  const flatten = ({ folders, files }: Folder): FileChange[] => [...[...folders.values()].flatMap(flatten), ...files];
  return flatten(treeOf(files.toSorted((a, b) => (a.path < b.path ? -1 : 1))));
}

/** A folder that holds only one folder shares a row with it. */
function joined([name, folder]: [string, Folder]): [string, Folder] {
  const [only, other] = folder.folders;
  return only && !other && folder.files.length === 0 ? joined([`${name}/${only[0]}`, only[1]]) : [name, folder];
}

const letters = { added: ["A", "plus"], deleted: ["D", "minus"], changed: ["M", "warning"], renamed: ["R", "muted"] };

function Leaf({ file, marks }: { file: FileChange; marks: Marks }) {
  const { path, change } = file;
  const [letter, tone] = letters[change];
  const [isSeen, comments] = [marks.isSeen(file), marks.commentsOn(file).length];
  const show = () => showFile(document.querySelector(`.review-file[data-path="${CSS.escape(path)}"]`));
  return (
    <button type="button" class={isSeen ? "muted" : ""} title={path} onClick={show}>
      <span class={`letter ${tone}`} role="img" aria-label={change}>
        {letter}
      </span>
      <span class="clip grow">{path.slice(path.lastIndexOf("/") + 1)}</span>
      {comments > 0 && (
        <span class="with-icon muted" role="img" aria-label={`comments: ${comments}`}>
          <Icon name="comment" />
          {comments}
        </span>
      )}
      {isSeen && (
        <span class="plus" role="img" aria-label="seen">
          <Icon name="check" />
        </span>
      )}
    </button>
  );
}

function Branch({ folder: { folders, files }, marks }: { folder: Folder; marks: Marks }) {
  return (
    <ul>
      {[...folders].map(joined).map(([name, folder]) => (
        <li key={`${name}/`}>
          <details open>
            <summary>
              <Icon name="right" />
              <span class="clip">{name}</span>
            </summary>
            <Branch folder={folder} marks={marks} />
          </details>
        </li>
      ))}
      {files.map((file) => (
        <li key={file.path}>
          <Leaf file={file} marks={marks} />
        </li>
      ))}
    </ul>
  );
}

/** Marks the file that is in view, and scrolls the tree to it. */
function follow(tree: HTMLElement): void {
  const next = tree.querySelector(`button[title="${CSS.escape(fileInView()?.dataset.path ?? "")}"]`);
  if (!next || next.hasAttribute("aria-current")) return;
  tree.querySelector("[aria-current]")?.removeAttribute("aria-current");
  next.setAttribute("aria-current", "true");
  const [inner, outer] = [next.getBoundingClientRect(), tree.getBoundingClientRect()];
  tree.scrollTop += Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom);
}

export function FileTree({ files, marks }: { files: FileChange[]; marks: Marks }) {
  const tree = useRef<HTMLElement>(null);
  useEffect(() => {
    const onScroll = () => tree.current && follow(tree.current);
    addEventListener("scroll", onScroll);
    return () => removeEventListener("scroll", onScroll);
  }, []);
  return (
    <nav ref={tree} class="file-tree" aria-label="Changed files">
      <Branch folder={treeOf(files)} marks={marks} />
    </nav>
  );
}
