import { ansiBlock } from "./ansi.js";
import { commandLine, el, fold } from "./dom.js";
import { formatSize } from "./format.js";
import { loadPart } from "./parts.js";

const COMPARED = /^(.*?)[-_. ]?(expected|actual|diff)(\.\w+)?$/i;
const SIDES = ["expected", "actual", "diff"];

/** @param {Attachment[]} attachments */
export function attachmentList(attachments) {
  /** @type {Map<string, Attachment[]>} */
  const comparisons = new Map();
  const others = [];
  for (const attachment of attachments) {
    const subject = attachment.kind === "image" && attachment.path ? COMPARED.exec(attachment.name)?.[1] : undefined;
    if (subject === undefined) others.push(attachment);
    else comparisons.set(subject, [...(comparisons.get(subject) ?? []), attachment]);
  }
  return el("div", { class: "attachments" }, [...comparisons.values()].map(comparison), others.map(attachmentView));
}

/** @param {Attachment[]} images of one subject */
function comparison(images) {
  const side = (/** @type {Attachment} */ image) => SIDES.indexOf(COMPARED.exec(image.name)?.[2].toLowerCase() ?? "");
  const row = el("div", { class: "comparison" }, images.sort((a, b) => side(a) - side(b)).map(attachmentView));
  const paired = images.length > 1 && side(images[0]) === 0 && side(images[1]) === 1;
  return el("div", {}, row, paired && fold("Slide from expected to actual", false, () => imageSlider([...row.querySelectorAll("img")])));
}

/** @param {HTMLImageElement[]} images the expected one, then the actual one */
function imageSlider(images) {
  const [expected, actual] = images.map(({ src, alt }) => el("img", { src, alt }));
  const range = el("input", { type: "range", "aria-label": "How much of the expected picture shows", input: slide });
  function slide() {
    actual.style.clipPath = `inset(0 0 0 ${range.value}%)`;
  }
  slide();
  return el("div", { class: "slider" }, expected, actual, range);
}

/** @param {Attachment} attachment */
function attachmentView(attachment) {
  const { name, kind, path, text } = attachment;
  if (!path) return el("p", { class: "muted" }, `${name}: unavailable, since it was missing or outside the inputs`);
  const fileName = path.slice(path.lastIndexOf("/") + 1);
  const viewable = kind === "image" || kind === "video" || kind === "text";
  const link = el("a", viewable ? { target: "_blank", rel: "noopener" } : { download: fileName }, kind === "trace" ? `Download ${name}` : name || fileName);
  const media = kind === "image" ? el("img", { alt: name }) : kind === "video" && el("video", { controls: true, preload: "metadata", "aria-label": name });
  attachmentAddress(attachment, path, viewable).then((address) => {
    link.href = address;
    if (media) media.src = address;
  });
  if (kind === "image" && media) media.addEventListener("click", () => link.click());
  return el(
    "figure",
    {},
    el("figcaption", {}, link, " ", el("span", { class: "muted" }, formatSize(attachment.size))),
    media,
    kind === "trace" && commandLine("Open it", `npx playwright show-trace ${attachment.part ? fileName : path}`),
    text && fold("Contents", false, () => ansiBlock(text)),
  );
}

/** @type {Map<string, string>} */
const embeddedAddresses = new Map();

/**
 * @param {Attachment} attachment
 * @param {string} path
 * @param {boolean} viewable other content gets a type that no browser runs
 */
async function attachmentAddress({ part, type }, path, viewable) {
  if (!part) return path;
  let address = embeddedAddresses.get(part);
  if (!address) {
    const binary = atob(String(await loadPart(part)));
    const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
    address = URL.createObjectURL(new Blob([bytes], { type: viewable ? type.split(";")[0] : "application/octet-stream" }));
    embeddedAddresses.set(part, address);
  }
  return address;
}
