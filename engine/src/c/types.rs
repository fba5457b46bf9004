//! C's types, as far as it takes to declare an object or a function of one.

use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct CType {
    pub form: Form,
    /// Its specifier, such as `struct s` or a typedef's name. A derived type has none, and nor has an untagged struct.
    pub name: Option<String>,
    pub is_const: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Debug)]
pub enum Form {
    Void,
    /// With what follows `nondet_` in the name of the input that is most like it.
    Number(&'static str),
    Pointer(Rc<CType>),
    Array(Rc<CType>, Length),
    /// An index into the program's records.
    Record(usize),
    Function(Rc<Signature>),
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Length {
    /// As written between the brackets.
    pub text: String,
    /// If it is a literal.
    pub value: Option<u64>,
    pub is_variable: bool,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub result: CType,
    /// With their names, if they have any.
    pub parameters: Vec<(Option<String>, CType)>,
    pub is_variadic: bool,
    /// False for `f()`, which leaves its parameters open.
    pub is_prototype: bool,
}

impl CType {
    pub fn unnamed(form: Form) -> Self {
        Self { form, name: None, is_const: false, is_volatile: false }
    }

    pub fn int() -> Self {
        Self { name: Some("int".into()), ..Self::unnamed(Form::Number("int")) }
    }

    /// A declaration of `declarator` with this type, if the type can be written.
    pub fn declare(&self, declarator: &str) -> Option<String> {
        let qualifiers = [(self.is_const, "const "), (self.is_volatile, "volatile ")];
        let qualifiers: String = qualifiers.iter().filter(|it| it.0).map(|it| it.1).collect();
        if let Some(name) = &self.name {
            return Some(format!("{qualifiers}{name} {declarator}"));
        }
        let tight = if declarator.starts_with('*') { format!("({declarator})") } else { declarator.to_owned() };
        match &self.form {
            Form::Pointer(target) => target.declare(&format!("*{qualifiers}{declarator}")),
            Form::Array(element, length) => element.declare(&format!("{tight}[{}]", length.text)),
            Form::Function(signature) => signature.declare(&tight),
            _ => None,
        }
    }
}

impl Signature {
    /// Each parameter gets a name, as a definition needs.
    pub fn declare(&self, declarator: &str) -> Option<String> {
        let parameters = self
            .parameters
            .iter()
            .enumerate()
            .map(|(index, (name, ty))| ty.declare(&name.clone().unwrap_or_else(|| format!("unused_{index}"))));
        let mut parameters = parameters.collect::<Option<Vec<_>>>()?;
        parameters.extend(self.is_variadic.then(|| "...".into()));
        let list = if parameters.is_empty() && self.is_prototype { "void".into() } else { parameters.join(", ") };
        self.result.declare(&format!("{declarator}({list})"))
    }
}
