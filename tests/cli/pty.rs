//! `sherlock-tui` in a real pseudo-terminal, and what a terminal would show of it.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Patient enough for any machine.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Seen {
    pub terminal: vt100::Parser,
    pub bytes: Vec<u8>,
}

pub struct Tui {
    pub child: Box<dyn Child + Send + Sync>,
    pub pty: Box<dyn MasterPty + Send>,
    pub seen: Arc<(Mutex<Seen>, Condvar)>,
    keyboard: Box<dyn Write + Send>,
}

impl Tui {
    pub fn start(folder: &Path, (cols, rows): (u16, u16), arguments: &[&str], variables: &[(&str, &str)]) -> Self {
        let pty = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_sherlock-tui"));
        command.cwd(folder);
        command.args(arguments);
        ["NO_COLOR", "VISUAL"].into_iter().for_each(|name| command.env_remove(name));
        variables.iter().for_each(|(name, value)| command.env(name, value));
        let child = pty.slave.spawn_command(command).unwrap();
        let seen = Seen { terminal: vt100::Parser::new(rows, cols, 0), bytes: Vec::new() };
        let (seen, mut reader) = (Arc::new((Mutex::new(seen), Condvar::new())), pty.master.try_clone_reader().unwrap());
        let shared = seen.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let mut seen = shared.0.lock().unwrap();
                seen.terminal.process(&buffer[..count]);
                seen.bytes.extend(&buffer[..count]);
                shared.1.notify_all();
            }
        });
        Self { child, keyboard: pty.master.take_writer().unwrap(), pty: pty.master, seen }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn shows(&mut self, words: &str) -> &mut Self {
        self.wait_until(words, |screen| screen.contents().contains(words));
        self
    }

    #[track_caller]
    fn wait_until(&self, what: &str, condition: impl Fn(&vt100::Screen) -> bool) {
        let is_absent = |seen: &mut Seen| !condition(seen.terminal.screen());
        let (seen, result) = self.seen.1.wait_timeout_while(self.seen.0.lock().unwrap(), PATIENCE, is_absent).unwrap();
        let screen = seen.terminal.screen().contents();
        drop(seen);
        assert!(!result.timed_out(), "no `{what}` in:\n{screen}");
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.seen.0.lock().unwrap().terminal.screen_mut().set_size(rows, cols);
        self.pty.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    /// Waits for its end, and checks that it has left the terminal as it found it.
    #[track_caller]
    pub fn ends_saying(&mut self, words: &str) {
        self.wait_until(words, |screen| !screen.alternate_screen() && screen.contents().contains(words));
        assert!(self.child.wait().unwrap().success());
        let seen = self.seen.0.lock().unwrap();
        let screen = seen.terminal.screen();
        assert!(!screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        let fresh = native_pty_system().openpty(PtySize::default()).unwrap();
        assert_eq!(self.pty.get_termios().unwrap().local_flags, fresh.master.get_termios().unwrap().local_flags);
    }
}

impl Drop for Tui {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = self.child.kill();
        }
    }
}
