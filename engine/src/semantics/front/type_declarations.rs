//! Structs, unions, enums and typedefs.

use super::tree::Node;
use super::type_names::Name;
use super::{Entity, Lowering, Obstacle, attributes, unknown};
use crate::c::DataModel;
use crate::semantics::layout::{Field, Layout, Placement};
use crate::semantics::types::{Integer, Length, Qualified, Rank, Type, TypeId};

/// Nothing larger can be laid out in bits without overflow, and no run could hold it.
const LARGEST_MEMBER: u64 = 1 << 40;
/// Unions of unions can have more members in all than could ever be searched.
const GREATEST_WEIGHT: u64 = 100_000;

impl<'a> Lowering<'a> {
    /// Does nothing for a declaration of anything else.
    pub(super) fn type_declaration(&mut self, node: &'a Node<'a>) {
        match node.kind {
            "RecordDecl" => self.record(node),
            "EnumDecl" => self.enumeration(node),
            "TypedefDecl" => self.typedef(node),
            _ => {}
        }
    }

    /// Names the type that a `va_list` has as a parameter, for the library's prototypes.
    pub(super) fn declare_argument_lists(&mut self) {
        let pointee = match self.types().model {
            DataModel::Lp64 => self.declare_list_record(),
            DataModel::Ilp32 => TypeId::CHAR,
        };
        let parameter = self.names.types.id_of(Type::Pointer(pointee));
        self.names.declare(Name::Typedef("__va_list_parameter".into()), parameter.unqualified());
    }

    /// The tree has no declaration of the struct behind `va_list`.
    fn declare_list_record(&mut self) -> TypeId {
        let (record, ty) = (self.names.types.new_record(), TypeId::CHAR);
        let ty = self.names.types.id_of(Type::Array(ty, Length::Known(24)));
        let (qualifiers, attributes) = Default::default();
        let field = Field { ty, qualifiers, size: 24, alignment: 8, width: None, name: "state".into(), attributes };
        let layout = Layout::of(false, &[field], Placement::default(), self.types());
        self.names.types.complete(record, layout);
        self.names.declare(Name::Tag("__va_list_tag".into()), record.unqualified());
        self.names.declare(Name::Typedef("__va_list_tag".into()), record.unqualified());
        record
    }

    fn record(&mut self, node: &'a Node<'a>) {
        let name = name_of(node);
        let incomplete = self.names.in_this_scope(&name).filter(|known| {
            !node.name.is_empty() && (!node.complete_definition || self.types().layout(known.ty).is_none())
        });
        let record = incomplete.unwrap_or_else(|| self.names.types.new_record().unqualified());
        self.names.declare(name, record);
        self.entities.insert(node.id, Entity::Type(record));
        // A tag that is declared within a record belongs to the scope around it.
        node.inner.iter().for_each(|child| self.type_declaration(child));
        if node.complete_definition
            && let Ok(layout) = self.layout(node, record.ty)
            && layout.weight <= GREATEST_WEIGHT
        {
            self.names.types.complete(record.ty, layout);
        }
    }

    fn layout(&mut self, record: &'a Node<'a>, owner: TypeId) -> Result<Layout, Obstacle> {
        // gcc packs by the pragma that holds at the end of the body, and Clang by that at its start.
        if self.packing.may_change_within(record.line..=record.last_line) {
            return Err("a `#pragma pack` within a struct".into());
        }
        let mut fields = Vec::new();
        for node in record.inner.iter().filter(|child| child.kind == "FieldDecl") {
            self.entities.insert(node.id, Entity::Member(owner, fields.len()));
            let Qualified { ty, qualifiers } = self.type_of(node);
            let is_flexible = matches!(self.types()[ty], Type::Array(_, Length::Unknown));
            let size = if is_flexible { Some(0) } else { self.types().size(ty).filter(|it| *it <= LARGEST_MEMBER) };
            let (size, alignment) = size.zip(self.types().alignment(ty)).ok_or_else(|| unknown(node))?;
            let width = match node.contents().next().and_then(Node::integer) {
                None if node.is_bitfield => return Err(unknown(node)),
                Some(65..) => return Err(unknown(node)),
                width => width.map(|width| width as u32),
            };
            if width.is_some_and(|width| self.is_wide_bit_field(ty, width)) {
                self.wide_bit_fields.insert(&node.name);
            }
            let (name, attributes) = (node.name.to_string(), attributes::placement(node, None)?);
            fields.push(Field { ty, qualifiers, size, alignment, width, name, attributes });
        }
        Ok(Layout::of(
            record.tag_used == "union",
            &fields,
            attributes::placement(record, self.packing.at(record.line))?,
            self.types(),
        ))
    }

    fn enumeration(&mut self, node: &'a Node<'a>) {
        let mut values = Vec::new();
        let mut next = Some(0);
        for constant in node.inner.iter().filter(|child| child.kind == "EnumConstantDecl") {
            let value = constant.contents().next().map_or(next, Node::integer);
            self.entities.extend(value.map(|value| (constant.id, Entity::Constant(value))));
            values.push(value);
            next = value.map(|value| value + 1);
        }
        if values.is_empty() {
            return;
        }
        let is_signed = values.iter().flatten().any(|value| *value < 0);
        let is_packed = attributes::placement(node, None).is_ok_and(|placement| placement.is_packed);
        let ranks = [Rank::Char, Rank::Short, Rank::Int, Rank::Long, Rank::LongLong];
        let mut integers = ranks
            .into_iter()
            .skip(if is_packed { 0 } else { 2 })
            .map(|it| Integer::of(it, is_signed, self.types().model));
        let smallest = integers.find(|integer| values.iter().all(|value| value.is_some_and(|it| integer.holds(it))));
        let is_plain = node.attributes().all(|attribute| attribute.kind == "PackedAttr");
        let ty = match (&node.fixed_underlying_type, smallest) {
            (Some(fixed), _) => self.names.resolve(fixed).ty,
            (None, Some(integer)) if is_plain => self.names.types.id_of(Type::Integer(integer.of_an_enum())),
            (None, _) => self.names.types.unsupported("of an unusual enum"),
        };
        self.names.declare(name_of(node), ty.unqualified());
        self.entities.insert(node.id, Entity::Type(ty.unqualified()));
    }

    fn typedef(&mut self, node: &'a Node<'a>) {
        // A struct or enum without a tag is spelled with the name of its first typedef, as if that were its tag.
        let mut named = std::iter::successors(node.contents().next(), |ty| {
            ty.inner.first().filter(|_| ["ElaboratedType", "QualType"].contains(&ty.kind))
        });
        let untagged = named.find_map(|ty| ty.decl.as_ref()).filter(|declaration| declaration.name.is_empty());
        let is_its_tag = node.ty.qual_type.rsplit(' ').next() == Some(&node.name);
        if let Some(&Entity::Type(ty)) = untagged.filter(|_| is_its_tag).and_then(|it| self.entities.get(it.id)) {
            self.names.declare(Name::Tag(node.name.to_string()), ty);
        }
        let mut ty = self.type_of(node);
        let is_plain = attributes::placement(node, None).is_ok_and(|placement| placement.least_alignment.is_none());
        // The length of a variable array would be computed here.
        if !is_plain || self.is_variable(ty.ty) {
            ty.ty = self.names.types.unsupported(&format!("`{}`", node.name));
        }
        self.names.declare(Name::Typedef(node.name.to_string()), ty);
    }
}

fn name_of(declaration: &Node) -> Name {
    match declaration.position {
        (line, column) if declaration.name.is_empty() => Name::Position(line, column),
        _ => Name::Tag(declaration.name.to_string()),
    }
}
