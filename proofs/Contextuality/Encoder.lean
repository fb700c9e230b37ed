import Contextuality.Relation
/-! Each rung of a ladder is a relation of its own, whose sign is the parity of its length. -/
namespace Contextuality
variable {K : Type} [Scalars K] {n : Nat} {Q : Quantum K n}

theorem rung {v w : Token K n} {y s} {t : Nat} {x : K} {ψ} (conjugate : ω v w = 1)
    (length : s[t]? = some x) (whole : IsInt x) (allowed : Q.Allows ψ (ladder v w y s)) :
    IsInt (y (2 * t) + y (2 * t + 1) - y (2 * t + 2) + x / 2) := by
  induction s generalizing v y t ψ with
  | nil => simp at length
  | cons first rest ih =>
    obtain ⟨φ₀, step₀, φ₁, step₁, later⟩ := allowed
    cases t with
    | succ t => exact ih (t := t) (v := v + first • w) (y := fun i => y (i + 2)) (by simp; grind) length later
    | zero =>
      obtain rfl : first = x := by simpa using length
      have ⟨φ₂, step₂⟩ : ∃ φ₂, Q.Collapses φ₁ (.weyl (v + first • w)) (y 2) φ₂ := by
        cases rest <;> exact later.imp fun _ h => h.1
      clear ih later
      have := relation_rule Q ψ
        [((.weyl v, y 0), 1), ((.weyl (first • w), y 1), 1), ((.weyl (v + first • w), y 2), -1)]
        ⟨.one, by simpa using .zero, .one, whole.as (by simp; grind), IsInt.one.neg,
          IsInt.zero.as (by simp [ω_swap w v]; grind), by simp only [IsRelation]; entrywise⟩
        ⟨φ₀, step₀, φ₁, step₁, φ₂, step₂, trivial⟩
      exact this.as (by simp [total, Measurement.token, ω_swap w v]; grind)

theorem encoder_bound : EncoderBound := by
  intro K _ n Q v w s s' t ψ ψ' y conjugate odd even ⟨first, second⟩
  have one := rung conjugate odd .one first
  have two := rung conjugate even (IsInt.one.add .one).as second
  exact not_isInt_half (K := K) (two.sub one).as

end Contextuality
