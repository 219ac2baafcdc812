import { audio, playFrom } from "./player.js";

const BAR = 3;

/**
 * Draws the recording's peaks, shows how far it has played, and seeks on a click.
 * @param {HTMLCanvasElement} canvas
 */
export async function showWaveform(canvas) {
  canvas.hidden = false;
  const response = await fetch(canvas.dataset.peaks ?? "");
  const context = canvas.getContext("2d");
  if (!response.ok || !context) {
    canvas.hidden = true;
    return;
  }
  /** @type {number[]} */
  const peaks = await response.json();
  const highest = Math.max(1, ...peaks);

  const draw = () => {
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    const { color: ahead, accentColor: played } = getComputedStyle(canvas);
    for (let x = 0; x < width; x += BAR) {
      const from = Math.floor((x / width) * peaks.length);
      const to = Math.max(from + 1, Math.floor(((x + BAR) / width) * peaks.length));
      const bar = Math.max(1, (Math.max(0, ...peaks.slice(from, to)) / highest) * height);
      context.fillStyle = x / width < audio.currentTime / audio.duration ? played : ahead;
      context.fillRect(x, (height - bar) / 2, BAR - 1, bar);
    }
  };
  new ResizeObserver(draw).observe(canvas);
  audio.addEventListener("timeupdate", draw);
  canvas.addEventListener("click", (event) => {
    if (audio.duration) playFrom((event.offsetX / canvas.clientWidth) * audio.duration);
  });
}
