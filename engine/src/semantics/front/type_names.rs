//! Reads types as Clang spells them, such as `const struct s *(*)[3]`.

use std::sync::LazyLock;

use fnv::FnvHashMap;
use regex::Regex;

use super::tree::TypeName;
use crate::c::DataModel;
use crate::semantics::types::{Integer, Length, Qualified, Qualifiers, Rank, Signature, Type, TypeId, Types};

/// What a type may be called by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Typedef(String),
    Tag(String),
    /// The line and column of a struct, union or enum that has no tag.
    Position(u32, u32),
}

/// The program's types, and the names that they have at this point of it.
pub struct TypeNames {
    pub types: Types,
    /// A name that hides another stands for `None`, since a spelling does not say which of the two is meant.
    scopes: Vec<FnvHashMap<Name, Option<Qualified>>>,
    already_read: FnvHashMap<String, Option<Qualified>>,
}

impl TypeNames {
    pub fn new(model: DataModel) -> Self {
        let mut names =
            Self { types: Types::new(model), scopes: vec![Default::default()], already_read: Default::default() };
        let rank = if model == DataModel::Ilp32 { Rank::Int } else { Rank::Long };
        for (name, is_signed) in [("__size_t", false), ("__signed_size_t", true), ("__ptrdiff_t", true)] {
            let ty = names.types.id_of(Type::Integer(Integer::of(rank, is_signed, model)));
            names.declare(Name::Typedef(name.into()), ty.unqualified());
        }
        names
    }

    pub fn enter_scope(&mut self) {
        self.scopes.push(FnvHashMap::default());
    }

    pub fn leave_scope(&mut self) {
        if self.scopes.pop().is_some_and(|scope| !scope.is_empty()) {
            self.already_read.clear();
        }
    }

    pub fn declare(&mut self, name: Name, ty: Qualified) {
        let is_plain = self.visible(&name).is_none_or(|other| other == Some(ty));
        self.already_read.clear();
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name, is_plain.then_some(ty));
        }
    }

    pub fn in_this_scope(&self, name: &Name) -> Option<Qualified> {
        *self.scopes.last()?.get(name)?
    }

    pub fn visible(&self, name: &Name) -> Option<Option<Qualified>> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name)).copied()
    }

    pub fn resolve(&mut self, name: &TypeName) -> Qualified {
        let known = self.read(&name.qual_type).or_else(|| self.read(&name.desugared_qual_type));
        known.unwrap_or_else(|| self.types.unsupported(&format!("`{}`", name.qual_type)).unqualified())
    }

    pub fn read(&mut self, spelling: &str) -> Option<Qualified> {
        if let Some(known) = self.already_read.get(spelling) {
            return *known;
        }
        let mut reader = Reader { names: self, rest: spelling };
        let ty = reader.whole_type().filter(|_| reader.rest.is_empty());
        self.already_read.insert(spelling.to_owned(), ty);
        ty
    }
}

struct Reader<'a> {
    names: &'a mut TypeNames,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn takes(&mut self, text: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(text);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn next_word(&self) -> &'a str {
        let rest = self.rest.trim_start();
        &rest[..rest.find(|it: char| !it.is_alphanumeric() && it != '_' && it != '$').unwrap_or(rest.len())]
    }

    /// Takes the text up to the bracket that closes the one just taken.
    fn take_enclosed(&mut self) -> Option<&'a str> {
        let mut depth = 1;
        let end = self.rest.find(|it| {
            depth += i32::from(it == '(' || it == '[') - i32::from(it == ')' || it == ']');
            depth == 0
        })?;
        let enclosed = &self.rest[..end];
        self.rest = &self.rest[end + 1..];
        Some(enclosed)
    }

    fn whole_type(&mut self) -> Option<Qualified> {
        let leading = self.qualifiers(Qualifiers::default());
        let base = self.specifier()?;
        let qualifiers = self.qualifiers(leading.with(base.qualifiers));
        self.declarator(Qualified { ty: base.ty, qualifiers })
    }

    fn qualifiers(&mut self, mut qualifiers: Qualifiers) -> Qualifiers {
        loop {
            let word = self.next_word();
            match word {
                "const" => qualifiers.is_const = true,
                "volatile" => qualifiers.is_volatile = true,
                "restrict" | "__restrict" => qualifiers.is_restrict = true,
                _ => return qualifiers,
            }
            self.takes(word);
        }
    }

    fn specifier(&mut self) -> Option<Qualified> {
        const BASIC: [&str; 13] = [
            "void", "_Bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "__int128",
            "_Complex", "bool",
        ];
        let first = self.next_word();
        if ["struct", "union", "enum"].contains(&first) {
            self.takes(first);
            return self.tagged(first);
        }
        // Before C23, `bool` is a name like any other, but Clang spells `_Bool` so where that macro is defined.
        if let Some(known) = self.names.visible(&Name::Typedef(first.to_owned())) {
            self.takes(first);
            return known;
        }
        let mut words = Vec::new();
        while BASIC.contains(&self.next_word()) {
            words.push(self.next_word());
            self.takes(self.next_word());
        }
        let types = &mut self.names.types;
        let real = types.id_of(real_type(&words, types.model)?);
        let ty = match words.contains(&"_Complex") {
            true if types.is_real_floating(real) => types.id_of(Type::Complex(real)),
            true => types.unsupported(&format!("`{}`", words.join(" "))),
            false => real,
        };
        Some(ty.unqualified())
    }

    fn tagged(&mut self, keyword: &str) -> Option<Qualified> {
        // The records around it are named before it, as in `outer::(unnamed at a.c:2:3)`.
        static UNTAGGED: LazyLock<Regex> = LazyLock::new(|| {
            let outer = r"(?:(?:\w+|\((?:unnamed|anonymous)[^)]*\))::)*";
            Regex::new(&format!(r"^ ?{outer}\((?:unnamed|anonymous)(?: \w+)? at .*?:(\d+):(\d+)\)")).unwrap()
        });
        if let Some(found) = UNTAGGED.captures(self.rest) {
            self.rest = &self.rest[found[0].len()..];
            return self.names.visible(&Name::Position(found[1].parse().ok()?, found[2].parse().ok()?))?;
        }
        let tag = self.next_word();
        self.takes(tag);
        let name = Name::Tag(tag.to_owned());
        if self.names.visible(&name).is_none() && keyword != "enum" {
            let record = self.names.types.new_record();
            self.names.declare(name.clone(), record.unqualified());
        }
        self.names.visible(&name)?
    }

    fn declarator(&mut self, mut ty: Qualified) -> Option<Qualified> {
        // A built-in may take a `va_list` by reference, and is then given its address.
        while self.takes("*") || self.takes("&") {
            let pointer = self.names.types.id_of(Type::Pointer(ty.ty));
            ty = Qualified { ty: pointer, qualifiers: self.qualifiers(Qualifiers::default()) };
        }
        if !["(*", "(("].iter().any(|start| self.rest.trim_start().starts_with(start)) {
            return self.suffixes(ty);
        }
        // What follows the parentheses applies before what is in them.
        self.takes("(");
        let nested = self.take_enclosed()?;
        let ty = self.suffixes(ty)?;
        let mut reader = Reader { names: self.names, rest: nested };
        reader.declarator(ty).filter(|_| reader.rest.is_empty())
    }

    fn suffixes(&mut self, ty: Qualified) -> Option<Qualified> {
        if self.takes("[") {
            let length = match self.take_enclosed()? {
                "" => Length::Unknown,
                text => text.parse().map_or(Length::Variable, Length::Known),
            };
            let element = self.suffixes(ty)?;
            return Some(Qualified { ty: self.names.types.id_of(Type::Array(element.ty, length)), ..element });
        }
        if !self.takes("(") {
            return Some(ty);
        }
        let signature = self.parameters(ty.ty)?;
        self.takes("__attribute__((noreturn))");
        Some(self.names.types.id_of(Type::Function(signature)).unqualified())
    }

    fn parameters(&mut self, result: TypeId) -> Option<Signature> {
        if self.takes(")") {
            return Some(Signature { result, parameters: None, is_variadic: false });
        }
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        while !self.takes(")") {
            self.takes(",");
            if self.takes("...") {
                is_variadic = true;
            } else {
                parameters.push(self.whole_type()?.ty);
            }
        }
        parameters.retain(|parameter| *parameter != TypeId::VOID);
        Some(Signature { result, parameters: Some(parameters), is_variadic })
    }
}

/// The type that the words name, without any `_Complex`.
fn real_type(words: &[&str], model: DataModel) -> Option<Type> {
    let has = |word| words.contains(&word);
    let rank = match words {
        [] => return None,
        ["void"] => return Some(Type::Void),
        [.., "float"] => return Some(Type::Float),
        [.., "long", "double"] => return Some(Type::LongDouble),
        [.., "double"] => return Some(Type::Double),
        ["char"] => return Some(Type::Integer(Integer::CHAR)),
        ["_Bool" | "bool"] => return Some(Type::Integer(Integer::of(Rank::Bool, false, model))),
        _ if has("__int128") => Rank::Int128,
        _ if has("char") => Rank::Char,
        _ if has("short") => Rank::Short,
        [.., "long", "long"] => Rank::LongLong,
        _ if has("long") => Rank::Long,
        _ => Rank::Int,
    };
    Some(Type::Integer(Integer::of(rank, !has("unsigned"), model)))
}
