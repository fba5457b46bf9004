//! What a preprocessed program declares, with the types.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use anyhow::Result;

use super::grammar::{Construct, Field};
use super::lexer::{self, Token};
use super::scope::literal;
use super::syntax::{Node, Tree};
use super::types::{CType, Form, Length, Signature};

#[derive(Debug, Default)]
pub struct Declarations {
    /// The functions and variables that have linkage, in the order of their first declarations.
    pub globals: Vec<Global>,
    pub records: Vec<Record>,
    /// For each function, its local variables in source order.
    pub locals: HashMap<String, Vec<(String, CType)>>,
    positions: HashMap<String, usize>,
    visible: TypeNames,
}

#[derive(Debug)]
pub struct Global {
    pub name: String,
    pub ty: CType,
    /// Whether it has a body or an initializer.
    pub is_defined: bool,
    pub is_static: bool,
    /// False if it is declared only inside functions.
    pub has_file_scope: bool,
    /// The words of its declarations' attributes, without underscores around them.
    pub attributes: BTreeSet<String>,
}

#[derive(Debug, Default)]
pub struct Record {
    /// Those that an initializer fills, so of a union only the first. `None` while the type is incomplete.
    pub members: Option<Vec<(String, CType)>>,
    /// Set when its body begins, so that a definition of the same tag within that body is another type.
    has_body: bool,
}

#[derive(Clone, Debug, Default)]
struct TypeNames {
    typedefs: HashMap<String, CType>,
    tags: HashMap<String, usize>,
    enumerators: HashSet<String>,
}

impl Declarations {
    pub fn of(text: &[u8]) -> Result<Self> {
        let (tree, mut all, mut start) = (Tree::parse_around_errors(text)?, Self::default(), 0);
        for item in tree.root().children() {
            // An attribute before an item is no part of its node.
            let head = &text[start..item.field(Field::Body).map_or(item.end(), Node::start)];
            all.read(item, None, head);
            start = item.end();
        }
        Ok(all)
    }

    pub fn global(&self, name: &str) -> Option<&Global> {
        self.positions.get(name).map(|&index| &self.globals[index])
    }

    /// `function` is the one that `node` stands in.
    fn read(&mut self, node: Node, function: Option<&str>, written: &[u8]) {
        match node.kind() {
            Construct::StructSpecifier | Construct::UnionSpecifier | Construct::EnumSpecifier => {
                self.specified(node);
            }
            Construct::TypeDefinition => {
                let is_vector = attribute_words(&lexer::tokens(written)).iter().any(|word| word.contains("vector"));
                for (name, ty, _) in self.declared(node) {
                    self.visible.typedefs.insert(name, if is_vector { CType::unnamed(Form::Unknown) } else { ty });
                }
            }
            Construct::Declaration => {
                for (name, ty, declarator) in self.declared(node) {
                    let has_linkage = has_storage(node, "extern") || matches!(ty.form, Form::Function(_));
                    match function.filter(|_| !has_linkage) {
                        Some(function) => self.locals.entry(function.to_owned()).or_default().push((name, ty)),
                        None => self.add_global(name, ty, declarator.is(Construct::InitDeclarator), node, written),
                    }
                }
            }
            Construct::FunctionDefinition if function.is_none() => self.define_function(node, written),
            _ => {}
        }
    }

    fn define_function(&mut self, node: Node, written: &[u8]) {
        let Some((name, mut ty, _)) = self.declared(node).pop() else { return };
        // An old-style definition declares its parameters before the body.
        let old_style = node.children().into_iter().filter(|child| child.is(Construct::Declaration));
        let old_style: Vec<_> = old_style.flat_map(|declaration| self.declared(declaration)).collect();
        if let Form::Function(signature) = &mut ty.form {
            for (name, ty) in &mut Rc::make_mut(signature).parameters {
                if let Some((_, declared, _)) = old_style.iter().find(|old| Some(&old.0) == name.as_ref()) {
                    *ty = declared.clone();
                }
            }
        }
        self.add_global(name.clone(), ty, true, node, written);
        let outer = self.visible.clone();
        for inner in node.field(Field::Body).into_iter().flat_map(Node::descendants) {
            let stands_alone = || inner.parent().is_some_and(|parent| parent.is(Construct::CompoundStatement));
            if !inner.kind().is_specifier() || stands_alone() {
                self.read(inner, Some(&name), b"");
            }
        }
        self.visible = outer;
    }

    fn add_global(&mut self, name: String, ty: CType, is_defined: bool, node: Node, written: &[u8]) {
        let index = *self.positions.entry(name.clone()).or_insert(self.globals.len());
        if index == self.globals.len() {
            let attributes = BTreeSet::new();
            self.globals.push(Global {
                name,
                ty: ty.clone(),
                is_defined,
                is_static: false,
                has_file_scope: false,
                attributes,
            });
        }
        let global = &mut self.globals[index];
        let says_less = match &ty.form {
            Form::Function(signature) => !signature.is_prototype && !is_defined,
            Form::Array(_, length) => length.text.is_empty(),
            _ => false,
        };
        if !says_less {
            global.ty = ty;
        }
        global.is_defined |= is_defined;
        global.has_file_scope |= node.parent().is_some_and(|parent| parent.parent().is_none());
        global.is_static |= has_storage(node, "static");
        global.attributes.extend(attribute_words(&lexer::tokens(written)));
    }

    /// Each name that `node` declares, with its type and its declarator.
    fn declared<'t>(&mut self, node: Node<'t>) -> Vec<(String, CType, Node<'t>)> {
        let (base, declarators) = (self.base(node), node.fields(Field::Declarator).into_iter());
        let typed = declarators.filter_map(|declarator| {
            let (name, ty) = self.derive(Some(declarator), base.clone());
            Some((name?, ty, declarator))
        });
        typed.collect()
    }

    fn base(&mut self, declaration: Node) -> CType {
        let specified = declaration.field(Field::Type).map_or(CType::int(), |specifier| self.specified(specifier));
        qualified(specified, declaration)
    }

    fn specified(&mut self, specifier: Node) -> CType {
        let text = specifier.text();
        if let Some(meaning) = self.visible.typedefs.get(text) {
            return CType { name: Some(text.to_owned()), ..meaning.clone() };
        }
        let tagged = |keyword| specifier.field(Field::Name).map(|tag| format!("{keyword} {}", tag.text()));
        let (form, name) = match specifier.kind() {
            Construct::StructSpecifier => (Form::Record(self.record(specifier)), tagged("struct")),
            Construct::UnionSpecifier => (Form::Record(self.record(specifier)), tagged("union")),
            Construct::EnumSpecifier => {
                let enumerators = specifier.field(Field::Body).map_or(Vec::new(), Node::children);
                let names = enumerators.iter().filter_map(|enumerator| enumerator.field(Field::Name));
                self.visible.enumerators.extend(names.map(|name| name.text().to_owned()));
                (Form::Number("int"), tagged("enum"))
            }
            _ if text == "void" => (Form::Void, Some(text.to_owned())),
            Construct::PrimitiveType | Construct::SizedTypeSpecifier => (number(text), Some(text.to_owned())),
            _ if text == "_Bool" => (Form::Number("bool"), Some(text.to_owned())),
            _ => (Form::Unknown, Some(text.to_owned())),
        };
        // The grammar keeps a qualifier between `unsigned` and `int` in the specifier.
        qualified(CType { name, ..CType::unnamed(form) }, specifier)
    }

    fn record(&mut self, specifier: Node) -> usize {
        let (tag, body) = (specifier.field(Field::Name).map(Node::text), specifier.field(Field::Body));
        let known = tag.and_then(|tag| self.visible.tags.get(tag).copied());
        let id = known.filter(|&id| body.is_none() || !self.records[id].has_body).unwrap_or_else(|| {
            self.records.push(Record::default());
            self.records.len() - 1
        });
        self.visible.tags.extend(tag.map(|tag| (tag.to_owned(), id)));
        let Some(body) = body else { return id };
        self.records[id].has_body = true;
        let mut members = Vec::new();
        for field in body.children().into_iter().filter(|field| field.is(Construct::FieldDeclaration)) {
            if field.field(Field::Declarator).is_some() {
                // The parser invents an empty name for an unnamed bit-field, which no initializer fills.
                let named = self.declared(field).into_iter().filter(|(name, ..)| !name.is_empty());
                members.extend(named.map(|(name, ty, _)| (name, ty)));
            } else if let anonymous @ CType { form: Form::Record(_), name: None, .. } = self.base(field) {
                members.push((String::new(), anonymous));
            }
        }
        // C forbids these, and through one a record could hold itself.
        members.retain(|(_, ty)| !self.is_incomplete_record(ty));
        members.truncate(if specifier.is(Construct::UnionSpecifier) { 1 } else { usize::MAX });
        self.records[id].members = Some(members);
        id
    }

    /// Also for an array of them.
    fn is_incomplete_record(&self, ty: &CType) -> bool {
        match &ty.form {
            Form::Record(id) => self.records[*id].members.is_none(),
            Form::Array(element, _) => self.is_incomplete_record(element),
            _ => false,
        }
    }

    fn derive(&mut self, declarator: Option<Node>, base: CType) -> (Option<String>, CType) {
        let Some(declarator) = declarator else { return (None, base) };
        let ty = match declarator.kind() {
            kind if kind.is_pointer_declarator() => qualified(CType::unnamed(Form::Pointer(base.into())), declarator),
            Construct::ArrayDeclarator | Construct::AbstractArrayDeclarator => {
                CType::unnamed(Form::Array(base.into(), self.length(declarator.field(Field::Size))))
            }
            Construct::FunctionDeclarator | Construct::AbstractFunctionDeclarator => {
                CType::unnamed(Form::Function(self.signature(declarator, base).into()))
            }
            Construct::AbstractParenthesizedDeclarator => return self.derive(declarator.children().pop(), base),
            Construct::InitDeclarator | Construct::ParenthesizedDeclarator | Construct::AttributedDeclarator => base,
            _ => return (declarator.declared_name().map(|name| name.text().to_owned()), base),
        };
        self.derive(declarator.inner_declarator(), ty)
    }

    fn length(&self, size: Option<Node>) -> Length {
        let varies = |part: Node| part.is(Construct::Identifier) && !self.visible.enumerators.contains(part.text());
        Length {
            text: size.map_or("", Node::text).to_owned(),
            value: size.and_then(|size| literal(size.unparenthesized())),
            is_variable: size.is_some_and(|size| size.descendants().any(varies)),
        }
    }

    fn signature(&mut self, declarator: Node, result: CType) -> Signature {
        let listed = declarator.field(Field::Parameters).map_or(Vec::new(), Node::children);
        let mut signature = Signature { result, parameters: Vec::new(), is_variadic: false, is_prototype: false };
        for parameter in listed {
            let text = parameter.text();
            let is_lone_name = parameter.is(Construct::Identifier)
                || parameter.field(Field::Type).is_some_and(|ty| ty.is(Construct::TypeIdentifier) && ty.text() == text);
            if is_lone_name && !self.visible.typedefs.contains_key(text) && !text.starts_with('_') {
                signature.parameters.push((Some(text.to_owned()), CType::int()));
                continue;
            }
            signature.is_prototype = true;
            signature.is_variadic |= text == "...";
            let base =
                if parameter.is(Construct::Identifier) { self.specified(parameter) } else { self.base(parameter) };
            let (name, ty) = self.derive(parameter.field(Field::Declarator), base);
            signature.parameters.extend((text != "..." && !matches!(ty.form, Form::Void)).then_some((name, ty)));
        }
        signature
    }
}

pub fn has_storage(declaration: Node, word: &str) -> bool {
    declaration.children().iter().any(|child| child.is(Construct::StorageClassSpecifier) && child.text() == word)
}

fn qualified(mut ty: CType, holder: Node) -> CType {
    for qualifier in holder.children().into_iter().filter(|child| child.is(Construct::TypeQualifier)) {
        ty.is_const |= qualifier.text() == "const";
        ty.is_volatile |= qualifier.text() == "volatile";
    }
    ty
}

fn number(specifier: &str) -> Form {
    let words: Vec<&str> = specifier.split_whitespace().collect();
    let has = |word| words.contains(&word);
    let (signed, unsigned) = match () {
        _ if has("float") => ("float", "float"),
        _ if has("double") => ("double", "double"),
        _ if has("char") && has("signed") => ("schar", "schar"),
        _ if has("char") => ("char", "uchar"),
        _ if has("short") => ("short", "ushort"),
        _ if words.iter().filter(|word| **word == "long").count() == 2 => ("longlong", "ulonglong"),
        _ if has("long") || has("__int128") => ("long", "ulong"),
        _ => ("int", "uint"),
    };
    Form::Number(if has("unsigned") { unsigned } else { signed })
}

fn attribute_words(tokens: &[Token]) -> Vec<String> {
    let starts = (0..tokens.len()).filter(|&index| ["__attribute__", "__attribute"].contains(&tokens[index].text()));
    let words = starts.flat_map(|start| &tokens[start..lexer::closing(tokens, start + 1).unwrap_or(start)]);
    let keywords = tokens.iter().filter(|token| token.is("_Noreturn"));
    words.chain(keywords).map(|word| word.text().trim_matches('_').to_lowercase()).collect()
}
