import Contextuality.Weyl
/-! The relation rule: the running sum stays an operator of which the state is an eigenstate. -/
namespace Contextuality
variable {K : Type} [Scalars K] {n : Nat} {Q : Quantum K n} {ψ φ : Q.State} {g v : Token K n} {x y : K}

namespace Quantum.Collapses

theorem keeps_homodyne (step : Q.Collapses ψ (.homodyne v) y φ) (commute : ω g v = 0) :
    Q.Eigen ψ g x → Q.Eigen φ g x :=
  step.2 g x fun c _ => Q.commute_W (IsInt.zero.as (by simp [Measurement.token]; grind))

theorem keeps_weyl (step : Q.Collapses ψ (.weyl v) y φ) (commute : IsInt (ω g v)) :
    Q.Eigen ψ g x → Q.Eigen φ g x :=
  step.2 g x fun c whole => Q.commute_W ((IsInt.mul whole commute).as (ω_smul_right g v c))

end Quantum.Collapses

theorem relation_from_eigenstate {terms : List (Term K n)} (eigen : Q.Eigen ψ g x)
    (relation : IsRelation g terms) (allowed : Q.Allows ψ (terms.map (·.1))) :
    IsInt (x + total g terms) := by
  induction terms generalizing ψ g x with
  | nil =>
    obtain rfl : g = 0 := relation
    exact (eigen.unique .zero).as (by simp only [total]; grind)
  | cons term rest ih =>
    obtain ⟨⟨m, y⟩, c⟩ := term
    obtain ⟨φ, step, later⟩ := allowed
    have ⟨kept, reveals, relation⟩ :
        Q.Eigen φ g x ∧ m.Reveals c ∧ IsRelation (g + c • m.token) rest := by
      cases m with
      | homodyne v => exact ⟨step.keeps_homodyne relation.1 eigen, trivial, relation.2⟩
      | weyl v => exact ⟨step.keeps_weyl relation.2.1 eigen, relation.1, relation.2.2⟩
    exact (ih (kept.add (step.1 c reveals)) relation later).as (by simp [total]; grind)

theorem relation_rule : RelationRule := by
  intro K _ n Q ψ terms relation allowed
  exact (relation_from_eigenstate .zero relation allowed).as

end Contextuality
