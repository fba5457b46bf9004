//! A finding as a regression test.
