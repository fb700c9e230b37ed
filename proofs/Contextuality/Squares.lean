import Contextuality.Weyl
/-! Tables I and III, and that neither has a value assignment. -/
namespace Contextuality
variable {K : Type} [Scalars K] {n : Nat}

/-- If the tokens sum to zero, one commutator settles the other two. -/
theorem Quantum.context (Q : Quantum K n) {a b c : Operator K n} {θ : K}
    (closed : c.token = (-1 : K) • (a.token + b.token)) (commute : IsInt (ω a.token b.token))
    (product : IsInt (a.phase + b.phase + c.phase - ω a.token b.token / 2 - θ)) :
    Q.Context a b c θ := by
  refine ⟨Q.commute_act commute, Q.commute_act (commute.neg.as ?_), Q.commute_act (commute.as ?_),
    fun ψ => ?_⟩
  · simp [closed]; grind
  · simp [closed, ω_swap b.token a.token]; grind
  · have cancel : (a * b * c).token = 0 := by simp only [mul_token, closed]; entrywise
    rw [← Q.act_mul, ← Q.act_mul, act, cancel, Q.W_zero, Q.phase_eq_phase]
    exact product.as (by simp [closed]; grind)

/-- Proves a number that simplifies to -1, 0 or 1 an integer. -/
local macro "small_integer" : tactic => `(tactic| first
  | exact IsInt.zero.as | exact IsInt.one.as | exact IsInt.one.neg.as)

theorem table_1 : Table1 := by
  intro K _ n Q i j α distinct nonzero
  have half : α * (1 / (2 * α)) = 1 / 2 := by grind
  generalize 1 / (2 * α) = β at half
  have overlap : (unit i i : K) = 1 ∧ (unit j j : K) = 1 ∧ (unit i j : K) = 0 ∧ (unit j i : K) = 0 := by
    simp [unit, distinct, distinct.symm]
  clear nonzero distinct
  refine ⟨?_, ?_, ?_, ?_, ?_, ?_⟩ <;> refine Q.context (by entrywise) ?_ ?_ <;>
    simp [X, Z, ω, overlap] <;> small_integer

theorem table_3 : Table3 := by
  intro K _ n Q A B u w θ φ θ' φ' uu ww uw
  have last := (uu.add ww).add ((uw.add uw).add .one)
  refine ⟨?_, ?_, ?_, ?_, ?_, ?_⟩ <;> refine Q.context (by entrywise) ?_ ?_ <;>
    simp [A.form_comm w u, B.form_comm w u] <;>
    first
      | exact IsInt.zero.as | exact uu.as | exact ww.as | exact last.as
      | exact ((uu.add ww).add (uw.add .one)).neg.as

theorem table_3_exists : Table3Exists := by
  intro K _ n A B distinct loops
  obtain ⟨i, j, -, -, edge⟩ := Graph.differsWithin_of_ne distinct
  refine ⟨unit i, fun k => 1 / (2 * (A.weight i j - B.weight i j)) * unit j k, ?_, ?_, ?_⟩
  · simp [loops]
  · simp [loops]
  · simp; grind

theorem no_value_assignment : NoValueAssignment := by
  intro K _ n Q a b c d e f g h i ⟨r₁, r₂, r₃, c₁, c₂, c₃⟩ square ⟨value, respects⟩
  have line {x y z θ} (context : Q.Context x y z θ) (hx : x ∈ square := by simp [square])
      (hy : y ∈ square := by simp [square]) (hz : z ∈ square := by simp [square]) :=
    respects x hx y hy z hz θ context
  -- Each value is in one row and one column.
  have rows := ((line r₁).add (line r₂)).add (line r₃)
  have columns := ((line c₁).add (line c₂)).add (line c₃)
  exact not_isInt_half (K := K) (rows.sub columns).as

end Contextuality
