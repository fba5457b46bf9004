//! A run against a baseline, for a CI service to show.
