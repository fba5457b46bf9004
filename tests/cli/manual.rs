//! Completions and the manual page come from the binary.

use crate::support::Folder;

#[test]
fn bash_completes_commands_and_flags() {
    let folder = Folder::new();
    folder.write("completions", folder.sherlock("completions bash").exits(0).stdout);
    for (words, completed) in [("sherlock subm", "submit\n"), ("sherlock run --fre", "--fresh\n")] {
        let ask = "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _sherlock sherlock ${COMP_WORDS[-1]} ${COMP_WORDS[-2]}";
        folder.write("ask", format!(". ./completions; COMP_WORDS=({words}); {ask}; echo $COMPREPLY"));
        assert_eq!(folder.shell("bash ask").exits(0).stdout, completed);
    }
}

#[test]
fn the_manual_page_has_each_command_with_its_flags() {
    let page = Folder::new().sherlock("man").exits(0).says(".TH sherlock 1").stdout;
    let submit = page.split(".SH ").find(|section| section.starts_with("\"SHERLOCK SUBMIT\"")).unwrap();
    assert!(submit.contains(r"\-\-tasks") && page.contains("SHERLOCK WHATSUP"));
}
