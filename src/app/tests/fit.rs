//! Every panel, menu and dialog, in windows of several sizes.

use egui_kittest::kittest::{By, NodeT};

use super::*;
use crate::app::intent::Tab;
use crate::workbench::{Question, Tool};

const SIZES: [[f32; 2]; 5] = [[320.0, 320.0], [390.0, 800.0], [660.0, 400.0], [800.0, 390.0], [1200.0, 760.0]];

/// Nothing may stick out at the sides, and what is below the window must come into it by scrolling.
fn check_fits(harness: &mut Window, what: &str) {
    let window = harness.ctx.content_rect().expand(1.0);
    let is_widget = |role| !matches!(role, Role::Window | Role::GenericContainer | Role::Unknown | Role::TextRun);
    let widgets = |harness: &Window| -> Vec<(Option<String>, egui::Rect)> {
        let nodes =
            harness.query_all(By::new().predicate(move |node| is_widget(node.role()) && node.bounding_box().is_some()));
        nodes.map(|node| (node.accesskit_node().label().or(node.value()), node.rect())).collect()
    };
    let found = widgets(harness);
    assert!(found.len() > 6, "{what}");
    for (label, rect) in &found {
        assert!(
            rect.left() >= window.left() && rect.right() <= window.right(),
            "{what} in {window}: {label:?} is at {rect}"
        );
    }
    let lowest = found.iter().max_by(|a, b| a.1.bottom().total_cmp(&b.1.bottom())).unwrap().1;
    if lowest.bottom() > window.bottom() {
        harness
            .query_all(By::new().predicate(|node| node.bounding_box().is_some()))
            .find(|node| node.rect() == lowest)
            .unwrap()
            .scroll_to_me();
        harness.run_steps(8);
        let below: Vec<_> = widgets(harness).into_iter().filter(|(_, rect)| rect.bottom() > window.bottom()).collect();
        assert!(below.is_empty(), "{what} in {window} does not scroll to {below:?}");
    }
}

#[test]
fn every_panel_menu_and_question_fits_the_window_or_scrolls() {
    for size in SIZES {
        let mut harness = window_of_size(size);
        let long_rule = "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e".parse().unwrap();
        perform(&mut harness, [Action::Randomise, Action::SetRule(long_rule)]);
        let mut welcomed = window_of_size(size);
        welcomed.state_mut().workbench.messages.welcome = Some(65536);
        rest(&mut welcomed);
        welcomed.get_by_label_contains("4.3 billion cells");
        check_fits(&mut welcomed, "the first boards");
        for tab in Tab::ALL {
            let keys = crate::app::bindings::of(&crate::app::intent::Intent::Toggle(tab)).unwrap().keys[0];
            harness.key_press_modifiers(keys.modifiers, keys.logical_key);
            rest(&mut harness);
            harness.get_by_label("Close");
            check_fits(&mut harness, &tab.title());
        }
        harness.key_press(Key::F1);
        for action in [
            Action::SelectAll,
            Action::SetTool(Tool::Soup),
            Action::Paste("x = 1, y = 1, rule = B2ci3ai4c8/S02ae3eijkq4iz5ar6i\no!".into()),
        ] {
            perform(&mut harness, [action.clone()]);
            check_fits(&mut harness, &format!("{action:?}"));
        }
        for menu in ["Menu", if size[0] > 640.0 { "…" } else { "Soup" }] {
            click(&mut harness, menu);
            check_fits(&mut harness, menu);
            harness.key_press(Key::Escape);
            rest(&mut harness);
        }
        for rule in ["23/3/256:K48*,40", "LifeSuper"] {
            perform(&mut harness, [Action::UseRule(rule.into()), Action::SetState(25)]);
            check_fits(&mut harness, rule);
            if harness.query_by_label("All…").is_some() {
                click(&mut harness, "All…");
                check_fits(&mut harness, &format!("the states of {rule}"));
                harness.key_press(Key::Escape);
                rest(&mut harness);
            }
        }
        let zip = Question::WhichInZip(Source::Library(String::new()), vec!["long_name_".repeat(20); 30]);
        for question in [Question::Quit, Question::Restore, Question::CutOff { topology: TORUS, cells: 1 << 40 }, zip] {
            harness.state_mut().workbench.messages.question = Some(question.clone());
            rest(&mut harness);
            check_fits(&mut harness, &format!("{question:?}"));
        }
    }
}
