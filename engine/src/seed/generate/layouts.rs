//! Where members lie: packed and aligned structs, and anonymous members.

use super::builder::{Builder, Usage};
use super::features::Ingredient;
use super::records::MEMBERS;
use super::types::{CHAR, INT, LLONG, SHORT, Type, UCHAR, UINT, USHORT};

impl Builder<'_> {
    pub fn packed_struct(&mut self) {
        let (tag, name) = (format!("struct {}", self.name("layout")), self.name("item"));
        let mut types = [self.pick(&[CHAR, UCHAR, SHORT]), self.pick(&[SHORT, INT, UINT, LLONG]), self.integer_type()];
        let mut members: Vec<_> = types.iter().zip(MEMBERS).map(|(ty, name)| format!("{} {name}", ty.name)).collect();
        let has_bit_field = self.may_use(Ingredient::BitFields) && self.chance(30);
        if has_bit_field {
            types[1] = Type { bits: self.pick(&[3, 9, 17, 31]), ..UINT };
            members[1] = format!("unsigned second : {}", types[1].bits);
            if self.chance(40) {
                members.insert(2, self.pick(&["unsigned : 0", "unsigned : 5"]).into());
            }
        }
        let (alignment, last) = (self.pick(&[1, 2, 4, 8, 16]), members.len() - 1);
        let (mut before, mut attribute, mut after) = (String::new(), String::new(), "");
        match self.number(0..=8) {
            0..=2 => attribute = " __attribute__((packed))".into(),
            3 => attribute = format!(" __attribute__((packed, aligned({alignment})))"),
            4 => attribute = format!(" __attribute__((aligned({alignment})))"),
            5 => members[1] += " __attribute__((packed))",
            6 if self.chance(50) => members[last].insert_str(0, &format!("_Alignas({}) ", alignment.max(8))),
            7 => (before, after) = (format!("#pragma pack(push, {})\n", alignment.min(4)), "\n#pragma pack(pop)"),
            _ => {
                members[last] += &format!(" __attribute__((aligned({alignment})))");
                attribute = self.pick(&["", " __attribute__((packed))"]).into();
            }
        }
        let members: String = members.iter().map(|member| format!("  {member};\n")).collect();
        self.definitions.push(format!("{before}{tag} {{\n{members}}}{attribute};{after}"));
        self.measure_layout(&tag);
        emit!(self, "{tag} {name} = {{{}, {}, {}}};", self.element(), self.operand(), self.element());
        // A pointer to a member might be misaligned.
        for (member, ty) in MEMBERS.iter().zip(types) {
            self.add(format!("{name}.{member}"), ty, Usage::Unaddressed);
        }
        let member = self.pick(&MEMBERS[..3]);
        self.update(&format!("{name}.{member}"));
        if !has_bit_field && self.may_use(Ingredient::Bytes) && self.chance(50) {
            declare!(
                self,
                INT,
                "((unsigned char *)&{name})[__builtin_offsetof({tag}, second) + ({})]",
                self.any_index(2)
            );
        }
    }

    fn measure_layout(&mut self, tag: &str) {
        let mut measures =
            vec![format!("sizeof({tag})"), format!("__alignof__({tag})"), format!("__builtin_offsetof({tag}, third)")];
        if self.chance(30) {
            let outer = format!("struct {}", self.name("layout"));
            self.define_record(&outer, ["char mark".into(), format!("{tag} inner[2]")]);
            measures = vec![format!("sizeof({outer})"), format!("__builtin_offsetof({outer}, inner[1].third)")];
        }
        for measure in measures {
            self.declare(UINT, &measure);
        }
    }

    /// The members of the union are the same size, so that no write leaves bytes unspecified.
    pub fn anonymous_members(&mut self) {
        let (tag, name) = (format!("struct {}", self.name("nest")), self.name("item"));
        let (outer, half) = (self.integer_type(), self.pick(&[SHORT, USHORT]));
        let halves = format!("struct {{ {0} low; {0} high; }}", half.name);
        let is_union = self.may_use(Ingredient::Unions) && self.chance(60);
        let inner = if is_union { format!("union {{ {halves}; unsigned whole; }}") } else { halves };
        self.define_record(&tag, [format!("{} first", outer.name), inner, "int last".into()]);
        let [a, b, c] = [(); 3].map(|()| self.element());
        let initializer = match self.number(0..=3) {
            0 if self.may_use(Ingredient::DesignatedInitializers) => format!(".high = {a}, .first = {b}"),
            1 if self.may_use(Ingredient::DesignatedInitializers) => format!(".low = {a}, {b}, {c}"),
            2 => format!("{a}, {b}, {c}"),
            _ if is_union => format!("{a}, {{{{{b}}}}}, {c}"),
            _ => format!("{a}, {{{b}}}, {c}"),
        };
        emit!(self, "{tag} {name} = {{{initializer}}};");
        let mut members = vec![("first", outer), ("last", INT), ("low", half), ("high", half)];
        members.extend(is_union.then_some(("whole", UINT)));
        let (written, _) = self.pick(&members[2..]);
        self.update(&format!("{name}.{written}"));
        for (member, ty) in &members {
            self.add(format!("{name}.{member}"), *ty, Usage::Unaddressed);
        }
        for _ in 0..2 {
            let (member, ty) = self.pick(&members);
            declare!(self, ty, "{name}.{member}");
        }
    }
}
