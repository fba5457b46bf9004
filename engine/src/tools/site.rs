//! `sherlock report --html`
