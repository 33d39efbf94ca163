"""Derive, evaluate, check and typeset the formulas of Bayesian predictive inference."""

from finetti.boundaries import BoundaryEscape, BoundaryForecast, StoppingBoundary
from finetti.buffets import (
    FeatureCount,
    FeatureModel,
    FeaturePrediction,
    SufficientIntensity,
    Sufficientness,
    feature_model,
    indian_buffet,
    scaled_process,
    stable_beta,
    stable_scaled,
    sufficient_intensity,
    sufficientness,
)
from finetti.checking import as_printed, check, check_derivation, exchangeable, in_law, in_mean, tends_to
from finetti.contingency import fiber, table
from finetti.continuous import ContinuousLaw, Fiducial, LindleyCriterion, continuous_law, fiducial
from finetti.curves import plot_curves
from finetti.deriving import closed_form, hypergeometric, recurrence, simplify
from finetti.diversity import species
from finetti.empirical import EmpiricalBayes, empirical_bayes
from finetti.empirical_plot import plot_empirical_bayes
from finetti.evaluation import evaluate, evaluator
from finetti.exchangeability import (
    almost_exchangeable,
    connectivity,
    exchange_algorithm,
    exchangeability_conditions,
    partially_exchangeable,
)
from finetti.expanding import Expansion, expansion, laplace, laplace_mean, laplace_variance
from finetti.export import latex, report
from finetti.incidence import FeaturesResult, features, plot_features
from finetti.manuscripts import CheckedLink, CheckedManuscript, check_manuscript, read_latex
from finetti.markov import markov_basis, toric_ideal, write_matrix
from finetti.numeric.compiler.evaluator import Evaluation, Evaluator
from finetti.numeric.exchangeability.almost import AlmostExchangeablePrior
from finetti.numeric.exchangeability.connectivity import Connectivity
from finetti.numeric.exchangeability.posterior import Estimate, Posterior
from finetti.numeric.exchangeability.verdict import PartialExchangeability
from finetti.numeric.fibers.fiber import Fiber
from finetti.numeric.fibers.result import TableTest
from finetti.numeric.masses.chain import ChainPaths, MittagLefflerChain
from finetti.numeric.masses.masses import Masses
from finetti.numeric.masses.stable import sample_mittag_leffler, sample_stable
from finetti.numeric.masses.sticks import PoissonDirichlet, sample_generalized_gamma, size_biased
from finetti.numeric.partitions.exchangeability import Exchangeability
from finetti.numeric.partitions.law import Law
from finetti.numeric.species.result import SpeciesFit, SpeciesResult
from finetti.numeric.stopping.game import LastSuccessGame
from finetti.numeric.stopping.simulation import Simulation
from finetti.numeric.tables.basis import MarkovBasis
from finetti.partitions import blocks, dirichlet_mixture, gibbs, new_blocks, sample_partition
from finetti.plots import plot_chances, plot_concavity, plot_traps
from finetti.proofs import proof, recheck, save_proofs
from finetti.reading.matrix_files import read_matrix
from finetti.recursive import (
    PredictiveCovariance,
    PredictiveCoverage,
    PredictiveHypothesis,
    PredictiveInterval,
    PredictiveKernel,
    PredictiveLimit,
    PredictiveRuns,
    RecursivePredictive,
    predictive_kernel,
    recursive_predictive,
)
from finetti.rescaled import (
    Diffusion,
    DiffusionLimit,
    InflatedPearsonTest,
    RescaledUrn,
    RescaledUrnFit,
    RescaledUrnRuns,
    ShareRuns,
    WrightFisher,
    diffusion_limit,
    fit_rescaled_urn,
)
from finetti.rescaled_plot import plot_rescaled_urn
from finetti.scripts import check_script, paper_names, papers
from finetti.species_plot import plot_species
from finetti.symbolic.claims.claim import Claim, Relation, claim
from finetti.symbolic.claims.derivation import Derivation
from finetti.symbolic.claims.derived import Derived
from finetti.symbolic.claims.result import CheckedDerivation, Counterexample, Hint, Measured, Result, Verdict
from finetti.symbolic.errors import (
    BadInput,
    Divergent,
    EvaluationError,
    FinettiError,
    InternalError,
    NearZero,
    NotReal,
    OutOfReach,
    TimedOut,
    Undefined,
)
from finetti.symbolic.exchangeability.conditions import ExchangeabilityConditions
from finetti.symbolic.exchangeability.laws import ExchangeableLaw
from finetti.symbolic.formula.convert import as_formula as formula
from finetti.symbolic.formula.convert import hyper
from finetti.symbolic.partitions.eppf import EPPF, PredictionRule
from finetti.symbolic.partitions.hierarchical import hierarchical, paintbox, spike_and_slab, with_atoms
from finetti.symbolic.partitions.models import (
    ewens,
    fisher,
    gnedin,
    log_series_compound,
    negative_binomial_compound,
    ngg,
    pitman_yor,
)
from finetti.symbolic.partitions.sizes import shapes
from finetti.symbolic.partitions.values import Student, normal_inverse_gamma, predictive_cdf
from finetti.symbolic.proof.account import Proof
from finetti.symbolic.special.ngg import ngg_weight
from finetti.symbolic.special.stirling import gfc, gstirling, stirling1, stirling2
from finetti.symbolic.special.wright import mittag_leffler, mittag_leffler_pdf, stable_pdf, wright
from finetti.symbolic.stopping.models import (
    geometric_prior,
    karamata_stirling,
    log_series_prior,
    negative_binomial_prior,
    poisson_prior,
    records,
)
from finetti.symbolic.stopping.prior import Prior
from finetti.symbolic.stopping.profile import Profile
from finetti.symbolic.tables.model import TableModel
from finetti.symbolic.tables.models import loglinear, toric
from finetti.symbolic.tables.moves import MoveClass
from finetti.table_plot import plot_null_law
from finetti.urns import (
    ContinuumRuns,
    ContinuumUrn,
    ReinforcedUrn,
    UrnLimits,
    UrnProperty,
    UrnRuns,
    UrnWeights,
    exchangeable_weights,
    stable_weights,
    weights_by_colour,
)
from finetti.wasserstein import (
    Compatibility,
    ModelValues,
    PosteriorTerms,
    PriorFreeConditions,
    RiskTerms,
    compatibility,
    fisher_information,
    kullback_leibler,
    posterior_terms,
    prior_free_conditions,
    risk_terms,
)

__all__ = [
    "EPPF",
    "AlmostExchangeablePrior",
    "BadInput",
    "BoundaryEscape",
    "BoundaryForecast",
    "ChainPaths",
    "CheckedDerivation",
    "CheckedLink",
    "CheckedManuscript",
    "Claim",
    "Compatibility",
    "Connectivity",
    "ContinuousLaw",
    "ContinuumRuns",
    "ContinuumUrn",
    "Counterexample",
    "Derivation",
    "Derived",
    "Diffusion",
    "DiffusionLimit",
    "Divergent",
    "EmpiricalBayes",
    "Estimate",
    "Evaluation",
    "EvaluationError",
    "Evaluator",
    "Exchangeability",
    "ExchangeabilityConditions",
    "ExchangeableLaw",
    "Expansion",
    "FeatureCount",
    "FeatureModel",
    "FeaturePrediction",
    "FeaturesResult",
    "Fiber",
    "Fiducial",
    "FinettiError",
    "Hint",
    "InflatedPearsonTest",
    "InternalError",
    "LastSuccessGame",
    "Law",
    "LindleyCriterion",
    "MarkovBasis",
    "Masses",
    "Measured",
    "MittagLefflerChain",
    "ModelValues",
    "MoveClass",
    "NearZero",
    "NotReal",
    "OutOfReach",
    "PartialExchangeability",
    "PoissonDirichlet",
    "Posterior",
    "PosteriorTerms",
    "PredictionRule",
    "PredictiveCovariance",
    "PredictiveCoverage",
    "PredictiveHypothesis",
    "PredictiveInterval",
    "PredictiveKernel",
    "PredictiveLimit",
    "PredictiveRuns",
    "Prior",
    "PriorFreeConditions",
    "Profile",
    "Proof",
    "RecursivePredictive",
    "ReinforcedUrn",
    "Relation",
    "RescaledUrn",
    "RescaledUrnFit",
    "RescaledUrnRuns",
    "Result",
    "RiskTerms",
    "ShareRuns",
    "Simulation",
    "SpeciesFit",
    "SpeciesResult",
    "StoppingBoundary",
    "Student",
    "SufficientIntensity",
    "Sufficientness",
    "TableModel",
    "TableTest",
    "TimedOut",
    "Undefined",
    "UrnLimits",
    "UrnProperty",
    "UrnRuns",
    "UrnWeights",
    "Verdict",
    "WrightFisher",
    "almost_exchangeable",
    "as_printed",
    "blocks",
    "check",
    "check_derivation",
    "check_manuscript",
    "check_script",
    "claim",
    "closed_form",
    "compatibility",
    "connectivity",
    "continuous_law",
    "diffusion_limit",
    "dirichlet_mixture",
    "empirical_bayes",
    "evaluate",
    "evaluator",
    "ewens",
    "exchange_algorithm",
    "exchangeability_conditions",
    "exchangeable",
    "exchangeable_weights",
    "expansion",
    "feature_model",
    "features",
    "fiber",
    "fiducial",
    "fisher",
    "fisher_information",
    "fit_rescaled_urn",
    "formula",
    "geometric_prior",
    "gfc",
    "gibbs",
    "gnedin",
    "gstirling",
    "hierarchical",
    "hyper",
    "hypergeometric",
    "in_law",
    "in_mean",
    "indian_buffet",
    "karamata_stirling",
    "kullback_leibler",
    "laplace",
    "laplace_mean",
    "laplace_variance",
    "latex",
    "log_series_compound",
    "log_series_prior",
    "loglinear",
    "markov_basis",
    "mittag_leffler",
    "mittag_leffler_pdf",
    "negative_binomial_compound",
    "negative_binomial_prior",
    "new_blocks",
    "ngg",
    "ngg_weight",
    "normal_inverse_gamma",
    "paintbox",
    "paper_names",
    "papers",
    "partially_exchangeable",
    "pitman_yor",
    "plot_chances",
    "plot_concavity",
    "plot_curves",
    "plot_empirical_bayes",
    "plot_features",
    "plot_null_law",
    "plot_rescaled_urn",
    "plot_species",
    "plot_traps",
    "poisson_prior",
    "posterior_terms",
    "predictive_cdf",
    "predictive_kernel",
    "prior_free_conditions",
    "proof",
    "read_latex",
    "read_matrix",
    "recheck",
    "records",
    "recurrence",
    "recursive_predictive",
    "report",
    "risk_terms",
    "sample_generalized_gamma",
    "sample_mittag_leffler",
    "sample_partition",
    "sample_stable",
    "save_proofs",
    "scaled_process",
    "shapes",
    "simplify",
    "size_biased",
    "species",
    "spike_and_slab",
    "stable_beta",
    "stable_pdf",
    "stable_scaled",
    "stable_weights",
    "stirling1",
    "stirling2",
    "sufficient_intensity",
    "sufficientness",
    "table",
    "tends_to",
    "toric",
    "toric_ideal",
    "weights_by_colour",
    "with_atoms",
    "wright",
    "write_matrix",
]
