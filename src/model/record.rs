//! Declares each record once. The Rust struct, its form in vector lanes, its WGSL struct and the names in a checkpoint
//! all come from that declaration.

/// A word that a shader changes with atomic operations.
pub(crate) type Atomic = u32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub name: &'static str,
    /// As written in Rust.
    pub type_name: &'static str,
    /// Its first word in the record, and how many it has.
    pub start: usize,
    pub words: usize,
}

pub(crate) trait Record: bytemuck::Pod + Send + Sync {
    const FIELDS: &[Field];
}

impl Field {
    pub(crate) fn is_whole(&self) -> bool {
        !["f32", "Vec2", "Vec3", "Quat"]
            .contains(&self.type_name.trim_start_matches('[').split(';').next().unwrap_or_default().trim())
    }

    /// Padding holds nothing, and a body's type is derived from the scenario.
    pub(crate) fn is_stored(&self) -> bool {
        !self.name.starts_with("spare") && self.name != "body_type"
    }
}

fn wgsl_type(rust: &str) -> String {
    if let Some((item, length)) = rust.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')?.split_once(';')) {
        return format!("array<{}, {}>", wgsl_type(item.trim()), length.trim());
    }
    let name = match rust {
        "Vec2" => "vec2f",
        "Vec3" => "vec3f",
        "IVec3" => "vec3i",
        "Quat" => "vec4f",
        "Atomic" => "atomic<u32>",
        _ if rust.ends_with("Flags") => "u32",
        _ => rust,
    };
    name.to_owned()
}

/// Declares these records in WGSL.
pub(crate) fn wgsl_structs(records: &[(&str, &[Field])]) -> String {
    let member = |field: &Field| format!("{}: {}, ", field.name, wgsl_type(field.type_name));
    let declared = |(name, fields): &(&str, &[Field])| {
        format!("struct {name} {{ {}}}\n", String::from_iter(fields.iter().map(member)))
    };
    records.iter().map(declared).collect()
}

/// Declares `#[repr(C)]` structs, and `RECORDS`, which lists them. `Pose / Poses` also declares `Poses`, with a pose in
/// each lane. WGSL aligns a `Vec3` to four words and a `Vec2` to two, so the fields must be in an order that needs no
/// padding; `check_layouts` tests that.
macro_rules! records {
    ($($(#[$doc:meta])* $name:ident $(/ $lanes:ident)? { $($fields:tt)* })*) => {
        $(crate::model::record::records!(@one [$(#[$doc])*] $name { $($fields)* } $($lanes)?);)*

        pub(crate) const RECORDS: &[(&str, &[crate::model::record::Field])] =
            &[$((stringify!($name), <$name as crate::model::record::Record>::FIELDS)),*];
    };
    (@one [$($doc:tt)*] $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }) => {
        $($doc)*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        pub(crate) struct $name { $($(#[$field_doc])* pub $field: $type,)* }

        impl Default for $name {
            #[inline(always)]
            fn default() -> Self {
                bytemuck::zeroed()
            }
        }

        impl crate::model::record::Record for $name {
            const FIELDS: &[crate::model::record::Field] = &[$(crate::model::record::Field {
                name: stringify!($field),
                type_name: stringify!($type),
                start: std::mem::offset_of!($name, $field) / 4,
                words: size_of::<$type>() / 4,
            }),*];
        }
    };
    (@one $docs:tt $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* } $lanes:ident) => {
        crate::model::record::records!(@one $docs $name { $($(#[$field_doc])* $field: $type,)* });

        #[derive(Clone, Copy)]
        pub(crate) struct $lanes<S: crate::lanes::Simd> { $(pub $field: <$type as crate::lanes::Wide>::Lanes<S>,)* }

        crate::lanes::compound!($name as $lanes { $($field),* });
    };
}
pub(crate) use records;

/// Holds each field's offset in WGSL to that in Rust. `constants` declares what the arrays' lengths name.
#[cfg(test)]
pub(crate) fn check_layouts(constants: &str, records: &[(&str, &[Field])]) {
    let module = naga::front::wgsl::parse_str(&(constants.to_owned() + &wgsl_structs(records))).unwrap();
    for (name, fields) in records {
        let declared = module.types.iter().find(|each| each.1.name.as_deref() == Some(name)).unwrap().1;
        let naga::TypeInner::Struct { members, span } = &declared.inner else { panic!("{name}") };
        let wgsl = Vec::from_iter(members.iter().map(|member| member.offset).chain([*span]));
        let end = fields.last().map(|last| last.start + last.words);
        let rust = Vec::from_iter(fields.iter().map(|field| field.start).chain(end).map(|word| 4 * word as u32));
        assert_eq!(wgsl, rust, "{name}");
    }
}
