// Decodes and decompresses the data that is embedded in the page.
import {byId} from './dom.js';

/** @param {string} id */
export async function embedded(id) {
  const holder = byId(id);
  const text = atob(holder.textContent || '');
  holder.remove();
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; ++at) bytes[at] = text.charCodeAt(at);
  if (!holder.hasAttribute('data-packed')) return bytes;
  const inflate =
      new (/** @type {any} */ (window).DecompressionStream)('deflate');
  const packed = /** @type {ReadableStream} */ (new Response(bytes).body);
  return new Uint8Array(
      await new Response(packed.pipeThrough(inflate)).arrayBuffer());
}
