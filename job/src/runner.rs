//! The engine that the command line has chosen.

use pipeline_test::job::{Embedded, Engine};

pub enum Runner {
    Embedded,
    #[cfg(feature = "cluster")]
    DataFusion(crate::DataFusion),
    #[cfg(feature = "cluster")]
    Cluster(Box<crate::cluster::Cluster>),
}

impl Runner {
    pub fn engine(&self) -> &dyn Engine {
        match self {
            Self::Embedded => &Embedded,
            #[cfg(feature = "cluster")]
            Self::DataFusion(engine) => engine,
            #[cfg(feature = "cluster")]
            Self::Cluster(cluster) => &**cluster,
        }
    }

    /// Whether this process reads the tables, and so knows how far the run is.
    pub fn reads_here(&self) -> bool {
        #[cfg(feature = "cluster")]
        return !matches!(self, Self::Cluster(_));
        #[cfg(not(feature = "cluster"))]
        true
    }
}
