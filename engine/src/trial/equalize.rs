//! Pads the first file of a pair so that the lines it shares with the second have the same numbers.

use anyhow::Result;
use bstr::ByteSlice;

use super::neutral;

/// Fails unless the two are a pair. Only blank lines come and go.
pub fn padded(initial: &[u8], transformed: &[u8]) -> Result<Vec<u8>> {
    let [left, right] = neutral::split(initial, transformed)?;
    let old_lines: Vec<&[u8]> = initial.lines_with_terminator().collect();
    let line_end = if initial.contains_str("\r\n") { "\r\n" } else { "\n" };
    let mut lines = vec![line_end.as_bytes().to_vec(); transformed.lines().count()];
    for (old, new) in left.iter().zip(&right) {
        // The questions keep their order, even where the transformation has changed it.
        let places = neutral::align(old, new)?.into_iter().zip(&new.questions).filter(|(twin, _)| twin.is_some());
        let moves = old.questions.iter().zip(places).map(|(from, (_, to))| (from.line, to.line));
        for (from, to) in moves.chain((!old.code.is_empty()).then_some((old.line, new.line))) {
            lines[to] = old_lines[from].to_vec();
        }
    }
    // The last line of the first may no longer be the last.
    for line in lines.iter_mut().rev().skip(1).filter(|line| !line.ends_with(b"\n")) {
        line.extend(line_end.as_bytes());
    }
    Ok(lines.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn equalized(initial: &str, transformed: &str) -> String {
        let once = padded(initial.as_bytes(), transformed.as_bytes()).unwrap();
        assert_eq!(padded(&once, transformed.as_bytes()).unwrap(), once, "a second run changed it");
        String::from_utf8(once).unwrap()
    }

    #[test]
    fn shared_lines_get_the_same_numbers() {
        let initial = "a;\n__CBMC_assert(x); //i_code:1\nb;";
        let transformed =
            "a;\n__CBMC_assert(y); //i_code:2\n__CBMC_assert(x); //i_code:1\nb;\n__VERIFIER_assume(z); //i_code:3\n";
        assert_eq!(equalized(initial, transformed), "a;\n\n__CBMC_assert(x); //i_code:1\nb;\n\n");
    }

    #[test]
    fn a_strengthened_question_faces_its_old_self() {
        let transformed = "__VERIFIER_assert(y);\n__VERIFIER_assert(x < 3);\na;\n";
        assert_eq!(equalized("__VERIFIER_assert(x < 5);\na;\n", transformed), "\n__VERIFIER_assert(x < 5);\na;\n");
    }

    #[test]
    fn line_ends_and_the_original_tools_padding_are_understood() {
        assert_eq!(equalized("a;\r\n//\r\nb;\r\n", "a;\n__VERIFIER_assume(x);\n\nb;\n"), "a;\r\n\r\n\r\nb;\r\n");
    }

    #[test]
    fn files_that_are_no_pair_are_refused() {
        for (initial, transformed) in
            [("a;\n", "b;\n"), ("a;\n", "a;\nb;\n"), ("a;\nb;\n", "a;\n"), ("__VERIFIER_assert(x);\na;\n", "a;\n")]
        {
            let error = padded(initial.as_bytes(), transformed.as_bytes()).unwrap_err();
            assert!(error.to_string().contains("not a pair"), "{error}");
        }
    }
}
