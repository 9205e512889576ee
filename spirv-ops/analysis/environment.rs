//! The client APIs that consume modules, by the names that spirv-val gives them.

use crate::spec::Version;
use alloc::string::String;
use core::{fmt, str::FromStr};

/// A client API at one version, or none: whose rules apply beside the universal ones.
///
/// The default is the universal rules of the newest version of SPIR-V.
///
/// ```
/// use spirv_ops::{analysis::Environment, spec::Version};
///
/// let environment: Environment = "vulkan1.2".parse()?;
/// assert_eq!(environment, Environment::VULKAN_1_2);
/// assert_eq!(environment.max_version(), Version::new(1, 5));
/// assert!(environment.is_vulkan() && environment.client_version() >= Some((1, 1)));
/// # Ok::<(), spirv_ops::analysis::UnknownEnvironment>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Environment {
    client: Client,
    client_version: (u8, u8),
    max_version: Version,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Client {
    Universal,
    Vulkan,
    OpenCl,
    OpenClEmbedded,
    OpenGl,
}

macro_rules! environments {
    ($($constant:ident $name:literal = $client:ident $version:expr, spirv $minor:literal;)*) => {
        impl Environment {
            $(
                #[doc = concat!("`", $name, "`: up to SPIR-V 1.", $minor, ".")]
                pub const $constant: Self = Self {
                    client: Client::$client,
                    client_version: $version,
                    max_version: Version::new(1, $minor),
                };
            )*
        }

        const NAMES: &[(&str, Environment)] = &[$(($name, Environment::$constant)),*];
    };
}

environments! {
    SPV_1_0 "spv1.0" = Universal (0, 0), spirv 0;
    SPV_1_1 "spv1.1" = Universal (0, 0), spirv 1;
    SPV_1_2 "spv1.2" = Universal (0, 0), spirv 2;
    SPV_1_3 "spv1.3" = Universal (0, 0), spirv 3;
    SPV_1_4 "spv1.4" = Universal (0, 0), spirv 4;
    SPV_1_5 "spv1.5" = Universal (0, 0), spirv 5;
    SPV_1_6 "spv1.6" = Universal (0, 0), spirv 6;
    VULKAN_1_0 "vulkan1.0" = Vulkan (1, 0), spirv 0;
    VULKAN_1_1 "vulkan1.1" = Vulkan (1, 1), spirv 3;
    VULKAN_1_1_SPV_1_4 "vulkan1.1spv1.4" = Vulkan (1, 1), spirv 4;
    VULKAN_1_2 "vulkan1.2" = Vulkan (1, 2), spirv 5;
    VULKAN_1_3 "vulkan1.3" = Vulkan (1, 3), spirv 6;
    VULKAN_1_4 "vulkan1.4" = Vulkan (1, 4), spirv 6;
    OPENCL_1_2 "opencl1.2" = OpenCl (1, 2), spirv 0;
    OPENCL_1_2_EMBEDDED "opencl1.2embedded" = OpenClEmbedded (1, 2), spirv 0;
    OPENCL_2_0 "opencl2.0" = OpenCl (2, 0), spirv 0;
    OPENCL_2_0_EMBEDDED "opencl2.0embedded" = OpenClEmbedded (2, 0), spirv 0;
    OPENCL_2_1 "opencl2.1" = OpenCl (2, 1), spirv 0;
    OPENCL_2_1_EMBEDDED "opencl2.1embedded" = OpenClEmbedded (2, 1), spirv 0;
    OPENCL_2_2 "opencl2.2" = OpenCl (2, 2), spirv 2;
    OPENCL_2_2_EMBEDDED "opencl2.2embedded" = OpenClEmbedded (2, 2), spirv 2;
    OPENGL_4_0 "opengl4.0" = OpenGl (4, 0), spirv 0;
    OPENGL_4_1 "opengl4.1" = OpenGl (4, 1), spirv 0;
    OPENGL_4_2 "opengl4.2" = OpenGl (4, 2), spirv 0;
    OPENGL_4_3 "opengl4.3" = OpenGl (4, 3), spirv 0;
    OPENGL_4_5 "opengl4.5" = OpenGl (4, 5), spirv 0;
}

impl Environment {
    /// No client's rules, and every version of SPIR-V that the grammar knows.
    pub const UNIVERSAL: Self = Self {
        max_version: Version::NEWEST,
        ..Self::SPV_1_0
    };

    /// Every name that can be parsed.
    pub fn names() -> impl ExactSizeIterator<Item = &'static str> + Clone {
        NAMES.iter().map(|&(name, _)| name)
    }

    /// Whether no client's rules apply.
    pub fn is_universal(self) -> bool {
        self.client == Client::Universal
    }

    /// Whether the client is Vulkan.
    pub fn is_vulkan(self) -> bool {
        self.client == Client::Vulkan
    }

    /// Whether the client is OpenCL, in either profile.
    pub fn is_opencl(self) -> bool {
        matches!(self.client, Client::OpenCl | Client::OpenClEmbedded)
    }

    /// Whether the client is OpenCL's embedded profile.
    pub fn is_embedded(self) -> bool {
        self.client == Client::OpenClEmbedded
    }

    /// Whether the client is OpenGL.
    pub fn is_opengl(self) -> bool {
        self.client == Client::OpenGl
    }

    /// The major and minor version of the client, if there is one.
    pub fn client_version(self) -> Option<(u8, u8)> {
        (!self.is_universal()).then_some(self.client_version)
    }

    /// The highest version of SPIR-V that it takes.
    pub fn max_version(self) -> Version {
        self.max_version
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self::UNIVERSAL
    }
}

/// The name that it is parsed from, such as `vulkan1.2`.
impl fmt::Display for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match NAMES.iter().find(|(_, own)| own == self) {
            Some((name, _)) => f.pad(name),
            None => write!(f, "spv{}", self.max_version),
        }
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Also takes a Vulkan name followed by the version that it implies, as in `vulkan1.2spv1.5`.
impl FromStr for Environment {
    type Err = UnknownEnvironment;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let find = |text| NAMES.iter().find(|(name, _)| *name == text).map(|it| it.1);
        let with_version = || {
            let (client, spirv) = text.split_at(text.find("spv")?);
            let environment = find(client).filter(|it| it.is_vulkan())?;
            (find(spirv)?.max_version == environment.max_version).then_some(environment)
        };
        find(text)
            .or_else(with_version)
            .ok_or_else(|| UnknownEnvironment(text.into()))
    }
}

/// The error for a name that is no [`Environment`].
#[derive(Clone, PartialEq, Eq)]
pub struct UnknownEnvironment(String);

impl fmt::Display for UnknownEnvironment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} is no environment; expected one of", self.0)?;
        Environment::names().try_for_each(|name| write!(f, " {name}"))
    }
}

/// As `Display`, since this is what an error returned from `main` prints.
impl fmt::Debug for UnknownEnvironment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for UnknownEnvironment {}
