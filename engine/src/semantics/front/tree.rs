//! Clang's syntax tree, as `-ast-dump=json` writes it.

use std::borrow::Cow;

use serde::Deserialize;

/// Any declaration, statement, expression, attribute or type. An absent child has no kind.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node<'a> {
    pub id: &'a str,
    pub kind: &'a str,
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(rename = "type")]
    pub ty: TypeName<'a>,
    pub inner: Box<[Node<'a>]>,
    /// The filler of an array's initializer, and after it the elements that are given.
    #[serde(rename = "array_filler")]
    pub array_filler: Box<[Node<'a>]>,
    pub value: serde_json::Value,
    pub opcode: &'a str,
    pub cast_kind: &'a str,
    pub storage_class: &'a str,
    pub tag_used: &'a str,
    pub init: &'a str,
    pub decl_id: &'a str,
    pub target_label_decl_id: &'a str,
    pub referenced_member_decl: &'a str,
    pub referenced_decl: Option<Box<Node<'a>>>,
    /// The declaration that a type names.
    pub decl: Option<Box<Node<'a>>>,
    /// The member that a union's initializer sets.
    pub field: Option<Box<Node<'a>>>,
    pub arg_type: Option<Box<TypeName<'a>>>,
    pub compute_result_type: Option<Box<TypeName<'a>>>,
    pub fixed_underlying_type: Option<Box<TypeName<'a>>>,
    pub complete_definition: bool,
    pub inline: bool,
    pub is_arrow: bool,
    pub is_bitfield: bool,
    pub is_postfix: bool,
    pub is_used: bool,
    pub selected: bool,
    /// Clang has made this attribute up, from what it knows of the library or from a pragma.
    pub implicit: bool,
    loc: Option<Box<Written<'a>>>,
    range: Option<Box<WrittenRange<'a>>>,
    /// In the program's own file, or else 0.
    #[serde(skip)]
    pub line: u32,
    #[serde(skip)]
    pub last_line: u32,
    /// Whether its first token is written in the program's own file, and not in a header's macro.
    #[serde(skip)]
    pub is_spelled_in_own_file: bool,
    /// The line and column by which Clang names a struct that has no tag.
    #[serde(skip)]
    pub position: (u32, u32),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TypeName<'a> {
    #[serde(borrow)]
    pub qual_type: Cow<'a, str>,
    /// The same without typedefs and `typeof`, but only at its outermost level.
    #[serde(borrow)]
    pub desugared_qual_type: Cow<'a, str>,
    /// The id of the typedef that it is the name of.
    pub type_alias_decl_id: &'a str,
}

/// A source location. Clang leaves out what is as in the one that it wrote before.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Written<'a> {
    #[serde(borrow)]
    file: Cow<'a, str>,
    line: Option<u32>,
    presumed_line: Option<u32>,
    col: u32,
    spelling_loc: Option<Box<Written<'a>>>,
    expansion_loc: Option<Box<Written<'a>>>,
}

#[derive(Deserialize)]
struct WrittenRange<'a> {
    #[serde(borrow)]
    begin: Written<'a>,
    end: Written<'a>,
}

/// The location that was written last.
#[derive(Default)]
struct Cursor {
    is_in_own_file: bool,
    is_spelled_in_own_file: bool,
    line: u32,
    /// As `#line` has set it.
    presumed_line: u32,
    column: u32,
}

impl Cursor {
    fn move_to(&mut self, written: &Written, own_file: &str) {
        if let (Some(spelling), Some(expansion)) = (&written.spelling_loc, &written.expansion_loc) {
            self.move_to(spelling, own_file);
            let is_spelled_in_own_file = self.is_in_own_file;
            self.move_to(expansion, own_file);
            self.is_spelled_in_own_file = is_spelled_in_own_file;
            return;
        }
        if !written.file.is_empty() {
            self.is_in_own_file = written.file == own_file;
        }
        self.is_spelled_in_own_file = self.is_in_own_file;
        self.line = written.line.unwrap_or(self.line);
        self.presumed_line = written.presumed_line.or(written.line).unwrap_or(self.presumed_line);
        self.column = written.col;
    }
}

impl<'a> Node<'a> {
    /// `own_file` is the name under which Clang was given the program.
    pub fn read(json: &'a str, own_file: &str) -> serde_json::Result<Self> {
        let mut reader = serde_json::Deserializer::from_str(json);
        // Each level is indented further, so the limit on the text's size bounds the depth.
        reader.disable_recursion_limit();
        let mut root = Self::deserialize(&mut reader)?;
        root.locate(&mut Cursor::default(), own_file);
        Ok(root)
    }

    fn locate(&mut self, cursor: &mut Cursor, own_file: &str) {
        if let Some(written) = self.loc.take() {
            cursor.move_to(&written, own_file);
            self.position = (cursor.presumed_line, cursor.column);
        }
        if let Some(range) = self.range.take() {
            cursor.move_to(&range.begin, own_file);
            self.line = if cursor.is_in_own_file { cursor.line } else { 0 };
            self.is_spelled_in_own_file = cursor.is_spelled_in_own_file;
            cursor.move_to(&range.end, own_file);
            self.last_line = if cursor.is_in_own_file { cursor.line } else { 0 };
        }
        for child in self.array_filler.iter_mut().chain(&mut self.inner) {
            child.locate(cursor, own_file);
        }
    }

    pub fn is_attribute(&self) -> bool {
        self.kind.ends_with("Attr")
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Self> {
        self.inner.iter().filter(|child| child.is_attribute())
    }

    /// A declaration's children, without its attributes and its comment.
    pub fn contents(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.inner.iter().filter(|child| !child.is_attribute() && child.kind != "FullComment")
    }

    /// The value of a literal, or of a constant expression that Clang has worked out.
    pub fn integer(&self) -> Option<i128> {
        match &self.value {
            serde_json::Value::String(digits) => digits.parse().ok(),
            serde_json::Value::Number(number) => number.as_i128(),
            serde_json::Value::Bool(truth) => Some((*truth).into()),
            _ if self.kind == "ImplicitCastExpr" => self.inner.first()?.integer(),
            _ => None,
        }
    }

    /// The expression that it stands for, if it only wraps or selects one.
    pub fn unwrapped(&self) -> &Self {
        let inner = match self.kind {
            "ParenExpr" | "PredefinedExpr" | "ConstantExpr" | "ExprWithCleanups" | "MaterializeTemporaryExpr" => {
                self.inner.first()
            }
            "UnaryOperator" if self.opcode == "__extension__" => self.inner.first(),
            "GenericSelectionExpr" => self.inner.iter().find(|it| it.selected).and_then(|it| it.inner.last()),
            "ChooseExpr" => match self.inner.first().and_then(Self::integer) {
                Some(0) => self.inner.get(2),
                Some(_) => self.inner.get(1),
                None => None,
            },
            _ => None,
        };
        inner.map_or(self, Self::unwrapped)
    }
}
