//! Functions with a variable number of arguments.

use super::builder::{Builder, Usage};
use super::features::Ingredient;
use super::types::{BOOL, CHAR, DOUBLE, FLOAT, INT, LLONG, SHORT, Type, UCHAR, UINT, ULLONG};

/// What is passed, and whether by its address.
#[derive(Clone, Copy)]
struct Argument {
    ty: Type,
    is_pointer: bool,
}

impl Builder<'_> {
    pub fn variadic_call(&mut self) {
        let mut types = vec![INT, INT, UINT, CHAR, UCHAR, SHORT, BOOL, LLONG, ULLONG];
        if self.may_use(Ingredient::Floats) {
            types.extend([FLOAT, DOUBLE]);
        }
        let count = self.number(1..=3);
        let arguments: Vec<_> =
            (0..count).map(|_| Argument { ty: self.pick(&types), is_pointer: self.chance(15) }).collect();
        let function = self.variadic_function(&arguments);
        for _ in 0..self.number(1..=2) {
            let mut passed = vec![self.any_index(count + 1)];
            for Argument { ty, is_pointer } in arguments.iter().copied() {
                let value = if ty.is_float() { format!("{}.5", self.number(0..=9)) } else { self.element() };
                passed.push(match is_pointer {
                    true => format!("&{}", self.declare(ty, &value).text),
                    false => format!("({}){value}", ty.name),
                });
            }
            declare!(self, ULLONG, "{function}({})", passed.join(", "));
        }
    }

    /// Its first argument says how many of the others it reads.
    fn variadic_function(&mut self, arguments: &[Argument]) -> String {
        let reader = self.chance(30).then(|| self.name("read"));
        if let Some(reader) = &reader {
            self.helper(&format!("unsigned long long {reader}(int count, __builtin_va_list list)"), |this| {
                this.line("unsigned long long total = 0;");
                this.read_arguments(arguments);
                this.line("return total;");
            });
        }
        let name = self.name("gather");
        self.helper(&format!("unsigned long long {name}(int count, ...)"), |this| {
            this.line("unsigned long long total = 0;");
            this.line("__builtin_va_list list;");
            this.line("__builtin_va_start(list, count);");
            let has_copy = this.chance(30);
            if has_copy {
                this.line("__builtin_va_list copy;");
                this.line("__builtin_va_copy(copy, list);");
            }
            match &reader {
                Some(reader) => emit!(this, "total = {reader}(count, list);"),
                None => this.read_arguments(arguments),
            }
            this.line("__builtin_va_end(list);");
            if has_copy {
                this.read_argument("copy", arguments[0]);
                this.line("__builtin_va_end(copy);");
            } else if this.chance(20) {
                this.line("__builtin_va_start(list, count);");
                this.read_argument("list", arguments[0]);
                this.line("__builtin_va_end(list);");
            }
            this.line("return total;");
        });
        name
    }

    fn read_arguments(&mut self, arguments: &[Argument]) {
        for (position, argument) in arguments.iter().enumerate() {
            emit!(self, "if (count > {position}) {{");
            self.scoped(|this| this.read_argument("list", *argument));
            self.line("}");
        }
    }

    /// Every floating argument is small and positive, so that it can be converted to an integer.
    fn read_argument(&mut self, list: &str, Argument { ty, is_pointer }: Argument) {
        let promoted = if ty.is_float() { DOUBLE } else { ty.promoted() };
        let name = self.name("taken");
        if is_pointer {
            emit!(self, "{0} *{name} = __builtin_va_arg({list}, {0} *);", ty.name);
            emit!(self, "total = total * 4 + (unsigned long long)*{name};");
            emit!(self, "*{name} = 1;");
        } else {
            emit!(self, "{0} {name} = __builtin_va_arg({list}, {0});", promoted.name);
            self.add(&name, promoted, Usage::Variable);
            emit!(self, "total = total * 4 + (unsigned long long){name};");
        }
    }
}
