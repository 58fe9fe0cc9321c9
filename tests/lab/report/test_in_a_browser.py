import json
import os
import shutil
import subprocess
from base64 import b64decode

import pytest

from golem.lab.report import write_report
from golem.strategies import Buy, Sell
from tests.lab.report.pages import HOSTILE, scripted_run

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1200,900 --allow-file-access-from-files "
    "--enable-logging=stderr --virtual-time-budget=5000 --dump-dom"
)
# The report allows no script but its own, so a second page looks at it through a frame.
LOOKER = """<pre></pre><iframe src="report.html" width="1100" height="800"></iframe><script>
onload = async () => {
  const page = frames[0].document, pause = () => new Promise((done) => setTimeout(done, 100));
  const coloured = (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, at) => at % 4 === 0 && data[at + 3] > 99 && Math.abs(red - data[at + 2]) > 60).length;
  };
  const canvases = () => [...page.querySelectorAll("canvas")];
  await pause();
  const seen = { coloured: canvases().map(coloured), legend: page.querySelector(".legend").textContent };
  const before = canvases().map((canvas) => canvas.toDataURL());
  page.querySelector("[data-zoom=in]").click();
  await pause();
  seen.zoomed = canvases().map((canvas, at) => canvas.toDataURL() !== before[at]);
  seen.period = page.getElementById("moment").textContent;
  seen.reason = page.querySelector("#trades td:last-child").textContent;
  seen.fetched = frames[0].performance.getEntriesByType("resource").length;
  document.querySelector("pre").textContent = btoa(unescape(encodeURIComponent(JSON.stringify(seen))));
};
</script>"""


@pytest.fixture
def chromium():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    if found is None:
        assert not os.environ.get("CI"), "CI must look at the report in a real browser"
        pytest.skip("chromium is not on PATH")
    return [found, *FLAGS.split(), *(["--no-sandbox"] if os.geteuid() == 0 else [])]


def test_a_browser_draws_five_charts_that_zoom_together_and_logs_nothing(chromium, tmp_path):
    prices = [100 + hour % 8 for hour in range(96)]
    script = {7: Buy(), 52: Sell(reason=HOSTILE)}  # bought at 100 and sold at 105
    write_report(scripted_run(tmp_path, prices, script, fee_bps=0, slippage_bps=0), tmp_path / "report.html")
    (looker := tmp_path / "looker.html").write_text(LOOKER)
    command = [*chromium, f"--user-data-dir={tmp_path / 'profile'}", looker.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, check=True)

    assert [line for line in done.stderr.splitlines() if ":CONSOLE" in line] == []
    seen = json.loads(b64decode(done.stdout.partition("<pre>")[2].partition("</pre>")[0]))
    assert [count > 200 for count in seen["coloured"]] == seen["zoomed"] == [True] * 5
    assert "Golem $10,500.00 (+5.00%)" in seen["legend"]
    assert seen["period"] == "2023-01-02 00:00 to 2023-01-04 00:00 UTC"
    assert (seen["reason"], seen["fetched"]) == (HOSTILE, 0)
