"""Headless Chromium, driven by its DevTools protocol over a pair of pipes. It opens no port and resolves no name."""

import base64
import json
import os
import select
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tools.command import Failure, uninterrupted

_PATIENCE_SECONDS = 120
_OPTIONS = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-crash-reporter",
            "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "--hide-scrollbars"]
_KEY_CODES = {"Tab": 9, "Enter": 13, " ": 32, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39,
              "ArrowDown": 40}


class Tab:
    def __init__(self, browser: "subprocess.Popen[bytes]") -> None:
        assert browser.stdin and browser.stdout
        self._commands, self._answers = browser.stdin, browser.stdout
        self._unread = b""
        self._sent = 0
        self._session: dict[str, str] = {}
        self.events: list[Any] = []  # Since the page was opened.
        target = self._call("Target.createTarget", url="about:blank")["targetId"]
        self._session = {"sessionId": self._call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        for domain in ("Page", "Runtime", "Log", "Network"):
            self._call(f"{domain}.enable")
        self._call("Emulation.setFocusEmulationEnabled", enabled=True)

    def open(self, page: Path, scheme: str = "light", width: int = 1400) -> None:
        self._call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self._call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self._call("Page.navigate", url=page.as_uri())
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.events.append(self._receive())
        self.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def evaluate(self, expression: str) -> Any:
        answer = self._call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise Failure(f"{answer['result'].get('description')}\nin: {expression}")
        return answer["result"].get("value")

    def press(self, *keys: str) -> None:
        for key in keys:
            pressed = {"key": key, "windowsVirtualKeyCode": _KEY_CODES[key]}
            self._call("Input.dispatchKeyEvent", type="keyDown", text={"Enter": "\r", " ": " "}.get(key, ""), **pressed)
            self._call("Input.dispatchKeyEvent", type="keyUp", **pressed)

    def screenshot(self, file: Path, most_height: int = 2600) -> None:
        size = self._call("Page.getLayoutMetrics")["cssContentSize"]
        clip = {**size, "height": min(size["height"], most_height), "scale": 1}
        file.write_bytes(base64.b64decode(
            self._call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)["data"]))

    def _call(self, method: str, **parameters: object) -> Any:
        self._sent += 1
        command = {"id": self._sent, "method": method, "params": parameters, **self._session}
        self._commands.write(json.dumps(command).encode() + b"\0")
        self._commands.flush()
        while (message := self._receive()).get("id") != self._sent:
            self.events.append(message)
        if "error" in message:
            raise Failure(f"{method}: {message['error']}")
        return message["result"]

    def _receive(self) -> Any:
        while b"\0" not in self._unread:
            ready = select.select([self._answers], [], [], _PATIENCE_SECONDS)[0]
            if not ready or not (arrived := os.read(self._answers.fileno(), 1 << 20)):
                raise Failure("Chromium does not answer")
            self._unread += arrived
        message, self._unread = self._unread.split(b"\0", 1)
        return json.loads(message)


@contextmanager
def browser_tab() -> Iterator[Tab]:
    with tempfile.TemporaryDirectory(prefix="optimizer-chromium-", ignore_cleanup_errors=True) as home:
        # It reads commands from descriptor 3 and answers on 4. Its sandbox refuses to start as root.
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *_OPTIONS,
                   f"--user-data-dir={home}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True,
                              env={**os.environ, "HOME": home}) as browser:
            try:
                yield Tab(browser)
            finally:
                with uninterrupted():
                    os.killpg(browser.pid, signal.SIGKILL)
