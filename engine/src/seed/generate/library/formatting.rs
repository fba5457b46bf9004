//! `snprintf` and `sprintf`.

use super::super::builder::Builder;
use super::super::features::Ingredient;
use super::super::types::INT;
use super::SIZE;

impl Builder<'_> {
    pub fn formatted_output(&mut self) {
        let function = self.function_of(Ingredient::Formatting);
        let (mut format, mut arguments) = (self.pick(&["", "", "a", "%%"]).to_owned(), String::new());
        let conversions = self.number(0..=2).max(self.number(0..=1));
        for _ in 0..conversions {
            let (conversion, argument) = self.conversion_specification();
            format += conversion;
            arguments += &format!(", {argument}");
        }
        if format.is_empty() {
            format += "ab";
        }
        let (buffer, call) = if function == "snprintf" {
            let (buffer, size) = self.buffer(&[], 5);
            let function = self.library("int", function, &format!("char *, {SIZE}, const char *, ..."));
            (buffer.clone(), format!("{function}({buffer}, {}", self.any_index(size + 1)))
        } else {
            // No conversion writes more than 11 characters.
            let (buffer, _) = self.buffer(&[], 5 + 11 * conversions);
            (buffer.clone(), format!("{}({buffer}", self.library("int", function, "char *, const char *, ...")))
        };
        declare!(self, INT, "{call}, \"{format}\"{arguments})");
        self.read_back(&buffer, 6);
    }

    fn conversion_specification(&mut self) -> (&'static str, String) {
        let (conversions, cast): (&[&str], _) = match self.number(0..=5) {
            0 => return (self.pick(&["%s", "%.2s", "%3s", "%-3s"]), self.text().name),
            1 => (&["%u", "%x", "%o", "%02X", "%hhu"], "unsigned"),
            _ => (&["%d", "%d", "%i", "%3d", "%-3d", "%03d", "%+d", "%.0d", "%hhd", "%c"], "int"),
        };
        (self.pick(conversions), format!("({cast}){}", self.argument(&["0", "-1", "9", "10", "-128", "255"])))
    }
}
