//! Compares what Rust and WGSL both define: structs field by field, and constants.

use naga::{Expression, Handle, Literal, Module, ScalarKind, Type, TypeInner};

#[derive(Debug, PartialEq)]
pub struct Field {
    name: String,
    offset: usize,
    size: usize,
    kind: Kind,
}

/// What a field is made of, leaving aside any arrays, vectors and atomics.
#[derive(Debug, PartialEq)]
pub enum Kind {
    Scalar(ScalarKind),
    Struct(String),
}

pub trait HasKind {
    fn kind() -> Kind;
}

macro_rules! scalar_kinds {
    ($($type:ty: $kind:ident),+) => {
        $(impl HasKind for $type {
            fn kind() -> Kind {
                Kind::Scalar(ScalarKind::$kind)
            }
        })+
    };
}

scalar_kinds!(u8: Uint, u32: Uint, u64: Uint, i32: Sint, f32: Float);

impl<T: HasKind, const N: usize> HasKind for [T; N] {
    fn kind() -> Kind {
        T::kind()
    }
}

impl Field {
    pub fn new<T: HasKind>(name: &str, offset: usize, _: &T) -> Self {
        Self { name: name.to_owned(), offset, size: size_of::<T>(), kind: T::kind() }
    }
}

/// The fields of a `Pod` struct. It does not compile unless all of them are named.
macro_rules! fields {
    ($type:ident: $($field:ident)+) => {{
        let $type { $($field),+ } = bytemuck::Zeroable::zeroed();
        vec![$($crate::device::testing::Field::new(stringify!($field), std::mem::offset_of!($type, $field), &$field)),+]
    }};
}

pub(crate) use fields;

pub struct Shader(Module);

impl Shader {
    pub fn parse(source: &str) -> Self {
        Self(naga::front::wgsl::parse_str(source).unwrap())
    }

    fn named_type(&self, name: &str) -> &TypeInner {
        let found = self.0.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
        &found.unwrap_or_else(|| panic!("the shader has no {name}")).1.inner
    }

    pub fn size_of(&self, name: &str) -> u64 {
        self.named_type(name).size(self.0.to_ctx()).into()
    }

    pub fn fields(&self, name: &str) -> Vec<Field> {
        let TypeInner::Struct { members, .. } = self.named_type(name) else { panic!("{name} is not a struct") };
        let field = |member: &naga::StructMember| Field {
            name: member.name.clone().unwrap(),
            offset: member.offset as usize,
            size: self.0.types[member.ty].inner.size(self.0.to_ctx()) as usize,
            kind: self.kind(member.ty),
        };
        members.iter().map(field).collect()
    }

    fn kind(&self, ty: Handle<Type>) -> Kind {
        match self.0.types[ty].inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) | TypeInner::Vector { scalar, .. } => {
                Kind::Scalar(scalar.kind)
            }
            TypeInner::Array { base, .. } => self.kind(base),
            _ => Kind::Struct(self.0.types[ty].name.clone().unwrap()),
        }
    }

    pub fn constant(&self, name: &str) -> u32 {
        let found = self.0.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name));
        match found.map(|(_, constant)| &self.0.global_expressions[constant.init]) {
            Some(&Expression::Literal(Literal::U32(value))) => value,
            other => panic!("{name} is {other:?}"),
        }
    }
}
