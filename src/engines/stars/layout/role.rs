//! The two colours of a task, by the part that each plays in counting it.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The colour with fewer queens. It is counted first, and its counts are stored.
    Light,
    /// The colour with more queens. Its counts are multiplied with the stored ones.
    Crowded,
}

/// One value for each colour of a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ByRole<T> {
    pub light: T,
    pub crowded: T,
}

impl<T> ByRole<T> {
    pub fn from_fn(mut value: impl FnMut(Role) -> T) -> Self {
        Self { light: value(Role::Light), crowded: value(Role::Crowded) }
    }
}

impl<T> Index<Role> for ByRole<T> {
    type Output = T;

    fn index(&self, role: Role) -> &T {
        if role == Role::Light { &self.light } else { &self.crowded }
    }
}

impl<T> IndexMut<Role> for ByRole<T> {
    fn index_mut(&mut self, role: Role) -> &mut T {
        if role == Role::Light { &mut self.light } else { &mut self.crowded }
    }
}
