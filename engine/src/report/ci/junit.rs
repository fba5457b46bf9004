//! A run as JUnit XML: a suite for each campaign, and a case for each finding.

use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{CampaignReport, RunReport};
use crate::report::sentences::title;
use crate::store::Finding;
use crate::store::bundle::REPORT;

impl RunReport {
    pub fn junit(&self) -> Result<String> {
        let mut report = Report::new("sherlock");
        report.add_test_suites(self.campaigns.iter().map(suite_of));
        if let Some(error) = &self.error {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
            status.set_message(error.lines().next().unwrap_or_default()).set_description(&error[..]);
            let mut suite = TestSuite::new("sherlock");
            suite.add_test_case(case("sherlock", "the run", status));
            report.add_test_suite(suite);
        }
        Ok(report.to_string()?)
    }
}

fn case(class: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(name, status);
    case.set_classname(class);
    case
}

/// A case keeps its name from run to run, so that a service can tell when it is mended.
fn case_of(finding: &Finding, class: &str, mut status: TestCaseStatus) -> TestCase {
    let record = &finding.record;
    // The user's own draft is not for publishing.
    let report = finding.example(0).map(|bundle| bundle.file(REPORT).to_str_lossy().into_owned());
    let report = report.unwrap_or_else(|error| format!("{error:#}"));
    status.set_type(record.kind.name()).set_message(title(record)).set_description(report);
    case(class, &format!("finding {}", finding.id), status)
}

fn suite_of(campaign: &CampaignReport) -> TestSuite {
    let (class, time) = (&campaign.status.name, Duration::from_secs_f64(campaign.seconds));
    let failure = || TestCaseStatus::non_success(NonSuccessKind::Failure);
    // Without a case for the search itself, a clean run would count as one without tests.
    let mut search = TestCaseStatus::success();
    if let Some(message) = campaign.unreduced_hits() {
        search = failure();
        search.set_message(message);
    }
    let mut suite = TestSuite::new(campaign.subject());
    suite
        .set_time(time)
        .add_test_cases(campaign.failing.iter().map(|finding| case_of(finding, class, failure())))
        .add_test_cases(campaign.tolerated.iter().map(|finding| case_of(finding, class, TestCaseStatus::skipped())))
        .add_test_cases(campaign.mended.iter().map(|finding| case_of(finding, class, TestCaseStatus::success())))
        .add_test_case(case(class, "the search", search));
    suite
}
