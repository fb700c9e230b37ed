import Contextuality.Algebra
/-! The Weyl law on wavefunctions, and what follows from it in any `Quantum`. -/
namespace Contextuality
variable {K : Type} [Scalars K] {n : Nat}

theorem weyl_law : WeylLaw := by
  intro K _ n C v w ψ x
  simp only [Amplitudes.W, C.turn_turn, add_q, add_p]
  congr 1
  · simp [ω, dot_comm v.p]; grind
  · congr 1; funext i; grind

namespace Quantum
variable (Q : Quantum K n)

theorem phase_zero (ψ : Q.State) : Q.phase 0 ψ = ψ := (Q.phase_eq_self 0 ψ).mpr .zero

theorem phase_eq_phase {a b : K} {ψ : Q.State} : Q.phase a ψ = Q.phase b ψ ↔ IsInt (a - b) := by
  rw [← Q.phase_eq_self (a - b) (Q.phase b ψ), Q.phase_phase, show a - b + b = a by grind]

theorem act_mul (a b : Operator K n) (ψ : Q.State) : Q.act (a * b) ψ = Q.act a (Q.act b ψ) := by
  simp only [act, Q.W_phase, Q.W_W, Q.phase_phase]
  congr 1
  show a.phase + b.phase - ω a.token b.token / 2 = _
  grind

theorem W_swap (v w : Token K n) (ψ : Q.State) :
    Q.W v (Q.W w ψ) = Q.phase (-ω v w) (Q.W w (Q.W v ψ)) := by
  rw [Q.W_W, Q.W_W, Q.phase_phase, ω_swap w v, show w + v = v + w by entrywise]
  congr 1; grind

theorem commute_W {v w : Token K n} (h : IsInt (ω v w)) : Q.Commute (Q.W v) (Q.W w) := fun ψ => by
  rw [Q.W_swap, (Q.phase_eq_self _ _).mpr h.neg]

theorem commute_act {a b : Operator K n} (h : IsInt (ω a.token b.token)) :
    Q.Commute (Q.act a) (Q.act b) := fun ψ => by
  simp only [act, Q.W_phase, Q.phase_phase, Q.commute_W h ψ]
  congr 1; grind

variable {Q} {ψ : Q.State} {v w : Token K n} {x y : K}

theorem Eigen.zero : Q.Eigen ψ 0 0 := by rw [Eigen, Q.W_zero, Q.phase_zero]

theorem Eigen.add (hv : Q.Eigen ψ v x) (hw : Q.Eigen ψ w y) :
    Q.Eigen ψ (v + w) (x + y + ω v w / 2) := by
  have law := congrArg (Q.phase (ω v w / 2)) (Q.W_W v w ψ)
  rw [hw, Q.W_phase, hv, Q.phase_phase, Q.phase_phase, Q.phase_phase,
    show ω v w / 2 + -ω v w / 2 = 0 by grind, Q.phase_zero] at law
  rw [Eigen, ← law]; congr 1; grind

theorem Eigen.unique (hx : Q.Eigen ψ v x) (hy : Q.Eigen ψ v y) : IsInt (x - y) :=
  Q.phase_eq_phase.mp (hx.symm.trans hy)

theorem Eigen.as (h : Q.Eigen ψ v x) (token : w = v) (value : y = x) : Q.Eigen ψ w y :=
  token ▸ value ▸ h

end Quantum

theorem weyl_commutation : WeylCommutation := by
  intro K _ n Q ψ v w
  refine ⟨fun h => ?_, Q.commute_W⟩
  exact ((Q.phase_eq_self _ _).mp ((Q.W_swap v w ψ).symm.trans (h ψ))).neg.as

section
variable (a b : Operator K n)
@[simp] theorem mul_phase : (a * b).phase = a.phase + b.phase - ω a.token b.token / 2 := rfl
@[simp] theorem mul_token : (a * b).token = a.token + b.token := rfl
@[simp] theorem neg_phase : (-a).phase = a.phase + 1 / 2 := rfl
@[simp] theorem neg_token : (-a).token = a.token := rfl
@[simp] theorem adjoint_phase : a†.phase = -a.phase := rfl
@[simp] theorem adjoint_token : a†.token = (-1 : K) • a.token := rfl
end

theorem weyl_group : WeylGroup := by
  intro K _ n Q a b c ψ
  refine ⟨by entrywise, Q.act_mul a b ψ, ?_⟩
  rw [← Q.act_mul, show a† * a = ⟨0, 0⟩ by entrywise, Quantum.act, Q.W_zero, Q.phase_zero]

end Contextuality
