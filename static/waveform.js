/** Pixels from one bar to the next, and above the bars for the pins of hits. */
const BAR = 3;
const PIN = 8;
/** The strip of labels below the bars. Each has its own line, so that colour is not all that differs. */
const STRIP = 7;
/** @type {Record<string, { width: number, dashes: number[] }>} */
const LINES = {
  speech: { width: 4, dashes: [] },
  music: { width: 4, dashes: [6, 2] },
  noise: { width: 4, dashes: [1, 2] },
  silence: { width: 1, dashes: [] },
};

import { root } from "./page.js";

/** A recording's loudness over time, with how far it has played and where the hits are. */
export class Waveform {
  /** @type {number[]} */
  #peaks = [];
  /** @type {number[]} */
  #hits = [];
  /** @type {{ label: string, start: number, end: number }[]} */
  #labels = [];
  #recording = "";
  #played = 0;
  #duration = 0;
  #canvas;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.#draw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
  }

  /**
   * Until the peaks come, or if they never do, it is a flat line that works the same.
   * @param {string} recording
   */
  async load(recording) {
    this.#recording = recording;
    this.#peaks = [];
    const answer = fetch(`${root}/recordings/${recording}/peaks`);
    const peaks = await answer.then((response) => response.json()).catch(() => []);
    if (recording === this.#recording) this.#peaks = peaks;
    this.#draw();
  }

  /** Shows where the recording has speech, music, noise and silence. */
  async loadLabels() {
    const answer = fetch(`${root}/api/recordings/${this.#recording}/labels`);
    this.#labels = (await answer.then((response) => response.json()).catch(() => ({}))).labels ?? [];
    this.#draw();
  }

  /** @param {number[]} hits In seconds. */
  mark(hits) {
    this.#hits = hits;
    this.#draw();
  }

  /**
   * @param {number} played
   * @param {number} duration
   */
  show(played, duration) {
    this.#played = played;
    this.#duration = duration;
    this.#draw();
  }

  /** @param {number} count */
  #bars(count) {
    const share = this.#peaks.length / count;
    return Array.from({ length: count }, (_, bar) => {
      const from = Math.floor(bar * share);
      const peaks = this.#peaks.slice(from, Math.max(from + 1, Math.floor((bar + 1) * share)));
      return peaks.reduce((sum, peak) => sum + peak / peaks.length, 0);
    });
  }

  #draw() {
    const canvas = this.#canvas;
    const { clientWidth: width, clientHeight: height } = canvas;
    const context = canvas.getContext("2d");
    if (!context || !this.#duration) return;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    const colour = (/** @type {string} */ name) => style.getPropertyValue(name);
    const place = (/** @type {number} */ seconds) => Math.round((seconds / this.#duration) * width);

    const bars = this.#bars(Math.floor(width / BAR));
    const floor = this.#labels.length > 0 ? height - STRIP : height;
    const scale = (floor - PIN) / Math.max(1, ...bars);
    const [played, ahead] = [colour("--accent"), colour("--wave")];
    for (const [at, peak] of bars.entries()) {
      const bar = Math.max(1, peak * scale);
      context.fillStyle = at * BAR < place(this.#played) ? played : ahead;
      context.fillRect(at * BAR, (floor + PIN - bar) / 2, BAR - 1, bar);
    }
    for (const [name, line] of Object.entries(LINES)) {
      const y = height - 2 - (line.width % 2) / 2;
      context.beginPath();
      for (const { label, start, end } of this.#labels) {
        if (label !== name || place(start) === place(end)) continue;
        context.moveTo(place(start), y);
        context.lineTo(place(end), y);
      }
      context.strokeStyle = colour(`--${name}`);
      context.lineWidth = line.width;
      context.setLineDash(line.dashes);
      context.stroke();
    }
    context.fillStyle = colour("--gilt");
    for (const x of new Set(this.#hits.map(place))) {
      context.fill(new Path2D(`M${x - 5} 0h10l-4 ${PIN}V${height}h-2V${PIN}z`));
    }
    context.fillStyle = colour("--ink");
    context.fillRect(Math.min(place(this.#played), width - 1), PIN, 1, height - PIN);
  }
}
