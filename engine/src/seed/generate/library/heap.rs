//! Blocks that start as zeros, that change their size, or that end in a flexible array.

use super::super::builder::{Builder, Usage};
use super::super::features::Ingredient;
use super::super::types::{INT, UINT};
use super::SIZE;

impl Builder<'_> {
    /// A variable from 1 to 4, which often depends on an input.
    fn count(&mut self) -> String {
        let name = self.name("count");
        if self.chance(60) {
            emit!(self, "int {name} = ({}) + 1;", self.index(4));
        } else {
            emit!(self, "int {name} = {};", self.number(1..=4));
        }
        self.add(&name, INT, Usage::Bounded);
        name
    }

    pub fn allocate(&mut self, size: &str) -> String {
        format!("{}({size})", self.library("void *", "malloc", SIZE))
    }

    pub fn release(&mut self, pointer: &str) {
        emit!(self, "{}({pointer});", self.library("void", "free", "void *"));
    }

    /// All its nodes come from one call, which an analyzer may take for one block.
    pub fn linked_list(&mut self) {
        let (tag, head, node) = (format!("struct {}", self.name("link")), self.name("head"), self.name("node"));
        let (result, counter, count) = (self.target().text, self.name("i"), self.count());
        self.define_record(&tag, ["int value".into(), format!("{tag} *next")]);
        emit!(self, "{tag} *{head} = 0;");
        emit!(self, "for (int {counter} = 0; {counter} < {count}; {counter}++) {{");
        emit!(self, "{tag} *{node} = {};", self.allocate(&format!("sizeof({tag})")));
        self.guarded(&format!("!{node}"), "break;");
        emit!(self, "{node}->value = {counter} ^ {};", self.element());
        emit!(self, "{node}->next = {head};");
        emit!(self, "{head} = {node};");
        self.line("}");
        emit!(self, "if ({head}) {{");
        emit!(self, "if ({head}->next) {{");
        self.update(&format!("{head}->value"));
        emit!(
            self,
            "{result} = {head}->next{};",
            self.pick(&["->value".into(), format!(" == {head}"), "->next != 0".into()])
        );
        self.line("}");
        self.line("}");
        emit!(self, "while ({head}) {{");
        emit!(self, "{tag} *{node} = {head};");
        emit!(self, "{head} = {node}->next;");
        self.release(&node);
        self.line("}");
    }

    pub fn reallocation(&mut self) {
        let resizes = self.function_of(Ingredient::Reallocation) == "realloc";
        let (result, cells, ty, count) = (self.target().text, self.name("cells"), self.integer_type(), self.count());
        let element = format!("sizeof({})", ty.name);
        let is_zeroed = !resizes || self.chance(50);
        let allocation = match self.number(0..=2) {
            0 if is_zeroed => format!("{}({element}, {count})", self.calloc()),
            _ if is_zeroed => format!("{}({count}, {element})", self.calloc()),
            0 => format!("{}(0, {count} * {element})", self.realloc()),
            _ => self.allocate(&format!("{count} * {element}")),
        };
        emit!(self, "{} *{cells} = {allocation};", ty.name);
        emit!(self, "if ({cells}) {{");
        self.scoped(|this| {
            if is_zeroed {
                this.update(&format!("{cells}[{}]", if resizes { "0".into() } else { format!("{count} / 2") }));
            } else {
                let counter = this.name("i");
                emit!(this, "for (int {counter} = 0; {counter} < {count}; {counter}++) {{");
                emit!(this, "{cells}[{counter}] = {} ^ {counter};", this.operand());
                this.line("}");
            }
            if !resizes {
                return emit!(this, "{result} = {cells}[({}) % {count}];", this.index(4));
            }
            let (wanted, moved) = (this.count(), this.name("moved"));
            emit!(this, "{} *{moved} = {}({cells}, {wanted} * {element});", ty.name, this.realloc());
            emit!(this, "if ({moved}) {{");
            emit!(this, "{cells} = {moved};");
            if this.chance(50) {
                this.update(&format!("{moved}[{wanted} - 1]"));
            }
            let last_kept = format!("({wanted} < {count} ? {wanted} : {count}) - 1");
            emit!(this, "{result} = {moved}[{}];", this.pick(&["0", &last_kept, &last_kept]));
            this.line("}");
        });
        self.release(&cells);
        self.line("}");
    }

    fn calloc(&mut self) -> String {
        self.library("void *", "calloc", &[SIZE; 2].join(", "))
    }

    fn realloc(&mut self) -> String {
        self.library("void *", "realloc", &format!("void *, {SIZE}"))
    }

    pub fn flexible_array(&mut self) {
        let (tag, name) = (format!("struct {}", self.name("packet")), self.name("message"));
        let (head, ty) = (self.integer_type(), self.integer_type());
        let mut members = vec![format!("{} head", head.name), format!("{} tail[]", ty.name)];
        // The array may then start in what would be padding.
        if self.chance(50) {
            members.insert(1, "char mark".into());
        }
        self.define_record(&tag, members.clone());
        declare!(self, UINT, "{}", self.pick(&[format!("sizeof({tag})"), format!("__builtin_offsetof({tag}, tail)")]));
        if self.chance(12) {
            let mark = if members.len() > 2 { "1, " } else { "" };
            let tail = [(); 3].map(|()| self.number(0..=99).to_string()).join(", ");
            self.definitions.push(format!("static {tag} {name} = {{3, {mark}{{{tail}}}}};"));
            let index = self.any_index(3);
            self.update(&format!("{name}.tail[{index}]"));
            return drop(declare!(self, ty, "{name}.tail[{}]", self.any_index(3)));
        }
        let (result, count) = (self.target().text, self.count());
        emit!(self, "{tag} *{name} = {};", self.allocate(&format!("sizeof({tag}) + {count} * sizeof({})", ty.name)));
        emit!(self, "if ({name}) {{");
        let last = format!("{name}->tail[{count} - 1]");
        for place in [format!("{name}->tail[0]"), last.clone(), format!("{name}->head")] {
            self.update(&place);
        }
        emit!(self, "{result} = {};", self.pick(&[last, format!("*{name}->tail ^ {name}->head")]));
        self.release(&name);
        self.line("}");
    }
}
