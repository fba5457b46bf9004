//! `campaigns/<task>/log`: a line for each event, as tracing-subscriber formats it.

use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use tracing::Dispatch;

use super::files;

const LOG: &str = "log";
/// At this size the log becomes `log.1`, in place of the one before.
const LARGEST: u64 = 4 << 20;
const TAIL: u64 = 64 << 10;

pub struct Log(Dispatch);

struct Appender(PathBuf);

impl Write for Appender {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.0.metadata().is_ok_and(|metadata| metadata.len() > LARGEST) {
            std::fs::rename(&self.0, self.0.with_extension("1"))?;
        }
        files::open_to_append(&self.0).map_err(io::Error::other)?.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Log {
    pub(super) fn in_folder(folder: &Path) -> Self {
        let path = folder.join(LOG);
        let subscriber = tracing_subscriber::fmt().with_writer(move || Appender(path.clone())).with_target(false);
        Self(subscriber.log_internal_errors(false).finish().into())
    }

    pub fn info(&self, message: &str) {
        tracing::dispatcher::with_default(&self.0, || tracing::info!("{}", on_one_line(message)));
    }

    pub fn warn(&self, message: &str) {
        tracing::dispatcher::with_default(&self.0, || tracing::warn!("{}", on_one_line(message)));
    }
}

fn on_one_line(message: &str) -> String {
    message.replace(char::is_control, " ")
}

/// The last whole lines of the log in `folder`.
pub(super) fn tail(folder: &Path) -> io::Result<Vec<String>> {
    let file = std::fs::File::open(path_in(folder))?;
    let length = file.metadata()?.len();
    let mut bytes = vec![0; length.min(TAIL) as usize];
    file.read_exact_at(&mut bytes, length.saturating_sub(TAIL))?;
    Ok(String::from_utf8_lossy(&bytes).lines().skip(usize::from(length > TAIL)).map(str::to_owned).collect())
}

pub(super) fn path_in(folder: &Path) -> PathBuf {
    folder.join(LOG)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_log_is_rotated_and_its_tail_has_whole_lines() {
        let folder = tempfile::tempdir().unwrap();
        let log = Log::in_folder(folder.path());
        (0..110).for_each(|_| log.info(&"x".repeat(40_000)));
        log.warn("the\nlast\x1b[2J");
        assert!(folder.path().join("log.1").exists());
        assert!(path_in(folder.path()).metadata().unwrap().len() < LARGEST / 2);
        let [long, last] = &tail(folder.path()).unwrap()[..] else { panic!() };
        assert!(long.contains(" INFO xxx") && last.ends_with(" WARN the last [2J"), "{last}");
    }
}
