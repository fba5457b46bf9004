//! A headless Chromium, driven through its DevTools protocol on two pipes.

use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use command_fds::{CommandFdExt, FdMapping};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{installed, wait_until};

/// Chromium's sandbox does not start for root or in a container, and only our own files are opened.
const FLAGS: [&str; 10] = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

pub struct Browser {
    child: Child,
    commands: PipeWriter,
    messages: BufReader<PipeReader>,
    /// That of the one tab.
    session: Option<Value>,
    last_id: u64,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let ((its_input, commands), (messages, its_output)) = (std::io::pipe().unwrap(), std::io::pipe().unwrap());
        let pipes = [(its_input.into(), 3), (its_output.into(), 4)]
            .map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
        let (mut command, profile) = (Command::new(installed("chromium")), tempfile::tempdir().unwrap());
        command.args(FLAGS).arg(format!("--user-data-dir={}", profile.path().display())).arg("about:blank");
        command.env("HOME", profile.path()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let child = command.fd_mappings(pipes.into()).unwrap().spawn().unwrap();
        // It holds the other ends, which would keep a read waiting for a browser that has died.
        drop(command);
        let messages = BufReader::new(messages);
        let mut browser =
            Self { child, commands, messages, session: None, last_id: 0, events: Vec::new(), _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let session = browser.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}));
        browser.session = Some(session["sessionId"].clone());
        for domain in ["Page", "Network", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    /// Keeps the events that come before the answer.
    #[track_caller]
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.try_call(method, parameters).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    fn try_call(&mut self, method: &str, parameters: Value) -> Result<Value, Value> {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        self.commands.write_all(format!("{command}\0").as_bytes()).expect("Chromium has ended");
        loop {
            let mut bytes = Vec::new();
            self.messages.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium has ended");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == self.last_id {
                return message.get("error").cloned().map_or(Ok(message["result"].take()), Err);
            }
            self.events.push(message);
        }
    }

    pub fn open(&mut self, page: &Path) -> &mut Self {
        self.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        self.arrives_at(page.to_str().unwrap())
    }

    pub fn go_back(&mut self) -> &mut Self {
        // The page may be gone before it has answered.
        let _ = self.try_call("Runtime.evaluate", json!({"expression": "history.back()"}));
        self
    }

    /// Waits until a page whose path ends so has been loaded.
    pub fn arrives_at(&mut self, end: &str) -> &mut Self {
        let test = format!("document.readyState == 'complete' && location.pathname.endsWith({})", json!(end));
        wait_until(end, || {
            // Between two pages there is nothing to ask.
            let answer = self.try_call("Runtime.evaluate", json!({"expression": test}));
            answer.is_ok_and(|answer| answer["result"]["value"] == true)
        });
        self
    }

    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let mut answer = self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}));
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    /// The text of each visible element that the selector finds.
    #[track_caller]
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let visible =
            format!("[...document.querySelectorAll({})].filter((it) => it.checkVisibility())", json!(selector));
        serde_json::from_value(self.evaluate(&format!("{visible}.map((it) => it.textContent)"))).unwrap()
    }

    /// As on a keyboard, with `\t` for Tab and `\r` for Enter.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for character in keys.chars() {
            let (key, code) = match character {
                '\t' => ("Tab".to_owned(), 9),
                '\r' => ("Enter".to_owned(), 13),
                other => (other.to_string(), 0),
            };
            let event = json!({"type": "keyDown", "key": key, "text": character, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
        self
    }

    /// The parameters of each event of this kind so far.
    pub fn events(&self, method: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["method"] == method).map(|event| &event["params"]).collect()
    }
}

impl Drop for Browser {
    /// Only an orderly end takes its other processes with it, before the profile is removed.
    fn drop(&mut self) {
        if self.commands.write_all(b"{\"id\":0,\"method\":\"Browser.close\"}\0").is_err() {
            let _ = self.child.kill();
        }
        let _ = std::io::copy(&mut self.messages, &mut std::io::sink());
        let _ = self.child.wait();
    }
}
