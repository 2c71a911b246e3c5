// Python, away from the page. The first message is the site's setup, and the others are for the explorer.

const DOWNLOADING = 0.75; // its share of the progress bar
const START = `
import sys
sys.path.append("/site/packages")
from pyodide.ffi import can_run_sync, run_sync
from knnviz.hosts.site.browser import start

lambda fetch, later, post, pause: start(
    lambda name: (content := fetch(name)) and content.to_bytes(),
    list(later),
    post,
    lambda seconds: can_run_sync() and run_sync(pause(seconds)),
)`;

const asset = (name) => new URL(name + location.search, location.href).href;

// Unlike a timer, it is not held back. Messages from the page are heard first.
const { port1, port2 } = new MessageChannel();
const nextTask = () => new Promise((resolve) => {
  port1.onmessage = () => resolve();
  port2.postMessage(0);
});
const pause = (seconds) => (seconds ? new Promise((resolve) => setTimeout(resolve, 1000 * seconds)) : nextTask());

// Python asks in the middle of an import or of a turn, so this cannot wait for a promise.
function fetchNow(name) {
  const request = new XMLHttpRequest();
  request.open("GET", asset(name), false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {} // the status stays 0
  return request.status === 200 ? request.response : undefined;
}

// Pyodide fetches its own files and reports no progress, so every response is counted here.
function countDownloads(total) {
  const plainFetch = fetch;
  let received = 0;
  self.fetch = async (...request) => {
    const response = await plainFetch(...request);
    if (!response.ok) throw new Error(`${response.url}: ${response.status}`);
    const write = ({ length }) => postMessage({ share: (DOWNLOADING * (received += length)) / total });
    response.clone().body.pipeTo(new WritableStream({ write }));
    return response;
  };
}

async function start({ pyodide, bytes, later }) {
  countDownloads(bytes);
  const packages = fetch(asset("packages.zip")).then((response) => response.arrayBuffer());
  const indexURL = new URL(`${pyodide}/`, location.href).href;
  const { loadPyodide } = await import(`${indexURL}pyodide.mjs`);
  const python = await loadPyodide({ indexURL, stdLibURL: asset("python_stdlib.zip") });
  python.unpackArchive(await packages, "zip", { extractDir: "/site/packages" });
  postMessage({ share: 0.9 });
  const tab = python.runPython(START)(fetchNow, later, (replies) => postMessage({ replies: replies.toJs() }), pause);
  const [hear, work] = [tab.hear.copy(), tab.work.copy()];
  // Where a job cannot be suspended, messages are heard only between jobs.
  const runJob = WebAssembly.Suspending ? () => work.callPromising() : work;
  let isWorking = false;
  onmessage = async ({ data }) => {
    hear(data);
    if (isWorking) return;
    isWorking = true;
    do await nextTask();
    while (await runJob());
    isWorking = false;
  };
  postMessage({ share: 1, isReady: true });
}

onunhandledrejection = ({ reason }) => reportError(reason); // which the page hears of
onmessage = ({ data }) => start(data);
