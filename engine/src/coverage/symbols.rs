//! The names of a file's functions.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use object::elf::STT_FUNC;
use object::read::elf::Sym;
use object::{Object, ObjectSection, StringTable};
use regex::Regex;

use super::elf::{self, Elf};

pub struct Symbol {
    /// As the file has it, and `nm` prints it.
    pub name: String,
    pub is_local: bool,
}

/// By their addresses. Where a distribution has put them into a package of their own, they are read from that.
pub fn of(file: &Elf) -> HashMap<u64, Symbol> {
    let separate = debug_file(file).and_then(|path| elf::open(&path).ok());
    let separate = separate.as_ref().and_then(|contents| Elf::parse(contents).ok());
    let mut symbols = own_symbols(file);
    symbols.extend(separate.iter().flat_map(own_symbols));
    symbols
}

/// The file with the debugging information that was stripped from this one, if that is installed.
pub fn debug_file(file: &Elf) -> Option<PathBuf> {
    let digits: String = file.build_id().ok()??.iter().map(|byte| format!("{byte:02x}")).collect();
    let (folder, name) = digits.split_at_checked(2)?;
    Some(PathBuf::from(format!("/usr/lib/debug/.build-id/{folder}/{name}.debug"))).filter(|path| path.is_file())
}

fn own_symbols(file: &Elf) -> HashMap<u64, Symbol> {
    let (endian, mut symbols) = (file.endian(), HashMap::new());
    for table in [file.elf_dynamic_symbol_table(), file.elf_symbol_table()] {
        // The table's own strings would be read one by one.
        let Ok(strings) = file.section_by_index(table.string_section()).and_then(|it| it.data()) else { continue };
        let strings = StringTable::new(strings, 0, strings.len() as u64);
        for symbol in table.iter().filter(|symbol| symbol.st_type() == STT_FUNC && symbol.is_definition(endian)) {
            let Ok(name) = symbol.name(endian, strings) else { continue };
            let name = String::from_utf8_lossy(name).into_owned();
            symbols.insert(symbol.st_value(endian), Symbol { name, is_local: symbol.is_local() });
        }
    }
    symbols
}

/// As its source spells it, without parameters. The parts that a compiler has split off a function have its name.
pub fn readable(symbol: &str) -> String {
    static OCAML: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^caml([A-Z].*?)(_\d+)?$").unwrap());
    if let Some(found) = OCAML.captures(symbol) {
        return found[1].replace("__", ".");
    }
    let whole = symbol.split('.').next().unwrap_or(symbol);
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let demangled = cpp_demangle::Symbol::new(whole).ok().filter(|_| whole.starts_with("_Z"));
    demangled
        .and_then(|name| name.demangle(&options).ok())
        .map_or(whole.to_owned(), |name| name.replace("[abi:cxx11]", ""))
}
