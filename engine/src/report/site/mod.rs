//! All findings as a static web site.
