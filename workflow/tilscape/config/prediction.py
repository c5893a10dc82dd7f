"""Settings under `prediction`."""

from pydantic import Field

from tilscape.config.section import Section


class PredictionSettings(Section):
    folds: int = Field(5, ge=2, le=20, description="Folds of patients in cross-validation.")
    repeats: int = Field(
        1,
        ge=1,
        le=20,
        description="Times that the folds are drawn afresh. Each repeat finds the subtypes again "
        "in every fold.",
    )
    components: int = Field(
        3,
        ge=1,
        le=10,
        description="Principal components that stand for a family of features in added value.",
    )
    selected_features: int = Field(
        5,
        ge=1,
        le=30,
        description="Most features that mRMR gives a risk classifier. Fewer are taken where the "
        "smaller class has under five patients for each.",
    )
    shrinkage: float = Field(
        0.2,
        ge=0.001,
        le=1,
        description="How far a risk classifier's class covariances are drawn towards the "
        "identity. Near 0 is plain QDA.",
    )
