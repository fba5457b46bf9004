//! What a program can be asked to be about.

use super::features::Ingredient;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    Feature(Ingredient),
    /// A function of the library, with the feature that calls it.
    Function(Ingredient, &'static str),
}

/// The topics of one program. More than two would leave no room for the features that they should meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Topics([Option<Topic>; Topics::MOST]);

impl Topic {
    pub fn all() -> impl Iterator<Item = Self> {
        let functions = |feature: Ingredient| feature.functions().iter().map(move |name| Self::Function(feature, name));
        Ingredient::all().map(Self::Feature).chain(Ingredient::all().flat_map(functions))
    }

    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok().map(Self::Feature).or_else(|| Self::calling(name))
    }

    pub fn calling(function: &str) -> Option<Self> {
        Ingredient::calling(function).map(|(feature, name)| Self::Function(feature, name))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Feature(feature) => feature.name(),
            Self::Function(_, name) => name,
        }
    }

    pub fn feature(self) -> Ingredient {
        let (Self::Feature(feature) | Self::Function(feature, _)) = self;
        feature
    }
}

impl Topics {
    pub const MOST: usize = 2;

    pub fn iter(self) -> impl Iterator<Item = Topic> {
        self.0.into_iter().flatten()
    }

    pub fn has_feature(self, feature: Ingredient) -> bool {
        self.iter().any(|topic| topic.feature() == feature)
    }
}

/// It takes the first few.
impl FromIterator<Topic> for Topics {
    fn from_iter<I: IntoIterator<Item = Topic>>(topics: I) -> Self {
        let mut topics = topics.into_iter().fuse();
        let mut taken = std::array::from_fn(|_| topics.next());
        taken.sort();
        Self(taken)
    }
}
