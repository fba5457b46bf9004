//! Turns a seed file into one self-contained text that means the same wherever it is compiled.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::{BString, ByteSlice};

use super::edit::{self, Edit};
use super::guards::{Guards, guard_of};
use super::lexer::{self, Class, Token};

pub const SIZE_LIMIT: usize = 16 << 20;
const HEADER_START: &str = "/* sherlock: start of a header */";
const HEADER_END: &str = "/* sherlock: end of a header */";
/// Where Debian and `make install` put Csmith's headers, which no compiler searches by itself.
const CSMITH_FOLDERS: [&str; 2] = ["/usr/include/csmith", "/usr/local/include/csmith"];

pub fn has_csmith_headers() -> bool {
    CSMITH_FOLDERS.iter().any(|folder| Path::new(folder).join("csmith.h").is_file())
}

/// Those that the user has named, and then Csmith's.
pub fn header_folders(include: &[PathBuf]) -> Vec<PathBuf> {
    include.iter().cloned().chain(CSMITH_FOLDERS.map(PathBuf::from)).collect()
}

/// A device or a pipe tells no size beforehand, and may never end.
pub fn read_at_most(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity((file.metadata()?.len() as usize).min(limit) + 1);
    if file.take(limit as u64 + 1).read_to_end(&mut bytes)? > limit {
        return Err(io::Error::new(
            ErrorKind::FileTooLarge,
            format!("is larger than the limit of {} MiB", limit >> 20),
        ));
    }
    Ok(bytes)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = match read_at_most(path, SIZE_LIMIT) {
        Err(error) if error.kind() == ErrorKind::FileTooLarge => return Err(error.into()),
        other => other.context("cannot be read")?,
    };
    Ok(match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => encoding.decode(&bytes).0.into_owned().into(),
        _ => bytes,
    })
}

/// Pastes in the headers that lie in `folder` or in `include`; system headers stay included.
pub fn self_contained(bytes: &[u8], folder: Option<&Path>, include: &[PathBuf]) -> Result<BString> {
    ensure!(!bytes.contains(&0), "is not C text: it holds NUL bytes");
    let mut paster = Paster {
        include: header_folders(include),
        open: Vec::new(),
        once: Vec::new(),
        guards: Guards::default(),
        pasted_bytes: 0,
    };
    paster.expand(bytes, folder)
}

/// The stretches of `text` that were pasted in from headers.
pub fn header_ranges(text: &[u8]) -> Vec<Range<usize>> {
    let ranges = text.find_iter(HEADER_START).zip(text.find_iter(HEADER_END));
    ranges.map(|(start, end)| start..end).filter(|range| !range.is_empty()).collect()
}

/// Without a byte-order mark, and with every line ended as compilers count lines.
pub fn plain_lines(bytes: &[u8]) -> BString {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    bytes.replace("\r\n", "\n").replace("\r", "\n").into()
}

struct Paster {
    include: Vec<PathBuf>,
    open: Vec<PathBuf>,
    once: Vec<PathBuf>,
    guards: Guards,
    pasted_bytes: usize,
}

impl Paster {
    fn expand(&mut self, bytes: &[u8], folder: Option<&Path>) -> Result<BString> {
        let text = plain_lines(bytes);
        let tokens = lexer::tokens(&text);
        let line_ends: Vec<usize> = text.find_iter("\n").collect();
        let mut edits: Vec<Edit> = tokens.iter().filter_map(|token| pin(token, &line_ends)).collect();
        let file = self.open.last().cloned().unwrap_or_default();
        for words in lexer::directives(&tokens) {
            self.guards.follow(words, &file);
            let whole = words[0].directive.unwrap_or_default()..words[words.len() - 1].end();
            // Analyzers would report a line marker's lines instead of ours.
            if words[0].class == Class::Number || words[0].is("line") {
                edits.push(Edit::delete(whole));
            } else if matches!(words, [pragma, once] if pragma.is("pragma") && once.is("once")) {
                self.once.extend(self.open.last().cloned());
                edits.push(Edit::delete(whole));
            } else if words[0].is("include")
                && let Some(header) = self.resolve(text[words[0].end()..whole.end].trim(), folder)
            {
                edits.push(Edit::replace(whole, self.paste(header)?));
            }
        }
        Ok(edit::apply(&text, edits))
    }

    fn resolve(&self, operand: &[u8], folder: Option<&Path>) -> Option<PathBuf> {
        let (name, beside) = match operand {
            [b'"', name @ .., b'"'] => (name, folder),
            [b'<', name @ .., b'>'] => (name, None),
            _ => return None,
        };
        let name = name.to_path().ok()?;
        let folders = beside.into_iter().chain(self.include.iter().map(PathBuf::as_path));
        let found = folders.map(|folder| folder.join(name)).find(|path| path.is_file());
        found?.canonicalize().ok()
    }

    fn paste(&mut self, header: PathBuf) -> Result<BString> {
        if self.open.contains(&header) || self.once.contains(&header) || self.guards.is_certainly_included(&header) {
            return Ok(BString::default());
        }
        let bytes = read(&header).with_context(|| format!("its header {}", header.display()))?;
        self.pasted_bytes += bytes.len();
        ensure!(self.pasted_bytes <= SIZE_LIMIT, "its headers exceed the limit of 16 MiB");
        self.open.push(header.clone());
        self.guards.enter(&header, guard_of(&lexer::tokens(&plain_lines(&bytes))));
        let body = self.expand(&bytes, header.parent())?;
        self.guards.leave();
        self.open.pop();
        Ok(match self.open[..] {
            [] => bstr::join("\n", [HEADER_START.as_bytes(), &body, HEADER_END.as_bytes()]).into(),
            _ => body,
        })
    }
}

/// These macros would differ between a variant, its parent and its native run.
fn pin(token: &Token, line_ends: &[usize]) -> Option<Edit> {
    let value = match token.bytes {
        b"__LINE__" => (1 + line_ends.partition_point(|end| *end < token.start)).to_string(),
        b"__FILE__" | b"__BASE_FILE__" | b"__FILE_NAME__" => "\"seed.c\"".into(),
        b"__DATE__" => "\"Jan  1 1970\"".into(),
        b"__TIME__" => "\"00:00:00\"".into(),
        b"__TIMESTAMP__" => "\"Thu Jan  1 00:00:00 1970\"".into(),
        _ => return None,
    };
    Some(Edit::replace(token.range(), value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_file_is_kept_byte_for_byte() {
        let text = b"#include <stdio.h>\n/* caf\xe9 */ int\tx ;";
        assert_eq!(self_contained(text, None, &[]).unwrap(), &text[..]);
    }

    #[test]
    fn a_bom_crlf_and_line_markers_make_no_difference() {
        let text = "\u{feff}# 7 \"a.c\"\r\nint x = __LINE__;\r#line 3\r\n";
        assert_eq!(self_contained(text.as_bytes(), None, &[]).unwrap(), "\nint x = 2;\n\n");
    }

    #[test]
    fn local_headers_are_pasted_once_even_if_they_include_each_other() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.h"), "#pragma once\n#include \"b.h\"\nint a;").unwrap();
        std::fs::write(folder.path().join("b.h"), "#include \"a.h\"\nint b;").unwrap();
        let seed = b"#include \"a.h\"\n#include \"a.h\"\n/*\n#include \"b.h\" */\nint c;";
        let text = self_contained(seed, Some(folder.path()), &[]).unwrap();
        let words: Vec<_> = lexer::tokens(&text).iter().map(Token::text).collect();
        assert_eq!(words.join(" "), "int b ; int a ; int c ;");
        assert!(text[header_ranges(&text).remove(0)].contains_str("int a;"));
    }

    /// How often the header `a.h` is pasted into `seed`.
    fn copies(header: &str, seed: &str) -> usize {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.h"), header).unwrap();
        let seed = seed.replace('@', "\n#include \"a.h\"\n");
        self_contained(seed.as_bytes(), Some(folder.path()), &[]).unwrap().find_iter("int a;").count()
    }

    #[test]
    fn a_guarded_header_is_pasted_again_only_where_its_guard_may_be_undefined() {
        let guarded = "/* a */\n#if !defined(A)\n#define A\n#if 1\n#else\n#endif\nint a;\n#endif";
        assert_eq!(copies(guarded, "@@#if X@#endif"), 1);
        assert_eq!(copies(guarded, "#ifndef A@#endif\n#ifndef A@#endif"), 1);
        assert_eq!(copies(guarded, "#if X@#else@#endif@@"), 3);
        assert_eq!(copies(guarded, "@#undef A@"), 2);
        for unguarded in ["#ifndef A\n#define A\n#endif\nint a;", "#ifndef A\n#define A\n#else\nint a;\n#endif"] {
            assert_eq!(copies(unguarded, "@@"), 2);
        }
    }
}
