// Hold a button to talk, with a pointer or a key, and hear the reply.

import { reporting, request } from "./common.js";

const RATE = 16000;
const LONGEST_SECONDS = 28;
const player = new Audio();

// `onPress` returns what to do with the recording.
export function holdToTalk(button, onPress) {
  const idle = button.textContent;
  let release = null;

  const press = reporting(async () => {
    if (release) return;
    if (!navigator.mediaDevices) throw new Error("A browser gives its microphone only to https or to this machine.");
    const onRecording = onPress();
    let held = true;
    const released = new Promise((resolve) => { release = () => { held = false; resolve(); }; });
    const limit = setTimeout(release, 1000 * LONGEST_SECONDS);
    let stream;
    try {
      player.pause();
      stream = await navigator.mediaDevices.getUserMedia({ audio: true })
        .catch(() => { throw new Error("The microphone is not available. Allow it in the browser, or type."); });
      if (!held) throw new Error("Keep the button down while you talk.");
      const recorder = new MediaRecorder(stream);
      const recorded = new Promise((resolve) => { recorder.ondataavailable = (event) => resolve(event.data); });
      recorder.start();
      button.textContent = "Listening…";
      button.setAttribute("aria-pressed", true);
      await released;
      await new Promise((resolve) => setTimeout(resolve, 250)); // people let go before their last word has ended
      recorder.stop();
      onRecording(await asWave(await recorded));
    } finally {
      clearTimeout(limit);
      stream?.getTracks().forEach((track) => track.stop());
      button.textContent = idle;
      button.setAttribute("aria-pressed", false);
      release = null;
    }
  });

  const isTalkKey = (event) => event.key === " " || event.key === "Enter";
  button.addEventListener("pointerdown", (event) => {
    button.setPointerCapture(event.pointerId);
    if (!button.disabled) press();
  });
  button.addEventListener("keydown", (event) => isTalkKey(event) && !event.repeat && press());
  button.addEventListener("keyup", (event) => isTalkKey(event) && release?.());
  for (const kind of ["pointerup", "pointercancel", "blur"]) button.addEventListener(kind, () => release?.());
  button.addEventListener("contextmenu", (event) => event.preventDefault());
}

// Browsers record in different formats, but each can decode its own.
async function asWave(recording) {
  const decoded = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await recording.arrayBuffer())
    .catch(() => { throw new Error("Nothing was recorded. Keep the button down while you talk."); });
  const samples = decoded.getChannelData(0);
  const size = samples.byteLength;
  const floatMono = Uint16Array.of(3, 1);
  const format = [Uint32Array.of(16), floatMono, Uint32Array.of(RATE, 4 * RATE), Uint16Array.of(4, 32)];
  const parts = ["RIFF", Uint32Array.of(36 + size), "WAVEfmt ", ...format, "data", Uint32Array.of(size), samples];
  return new Blob(parts, { type: "audio/wav" });
}

export async function play(path) {
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(await (await request("GET", path)).blob());
  await player.play().catch(() => {}); // a browser may forbid it, and the reply is on the page as well
}
