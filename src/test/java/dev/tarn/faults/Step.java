package dev.tarn.faults;

import dev.tarn.faults.check.Action;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * One thing for a writer to do.
 *
 * @param table which of the round's two tables
 * @param variant picks between two forms of a tag or a transaction
 */
record Step(Action action, int table, boolean variant) {
  /** A writer's steps for one round. It favours its own table, so that most commits get through. */
  static List<Step> script(Random random, int ownTable, boolean renames) {
    List<Action> actions = new ArrayList<>();
    actions.addAll(Collections.nCopies(48, Action.SET_PROPERTY));
    actions.addAll(Collections.nCopies(4, Action.APPEND));
    actions.add(Action.MAINTAIN);
    actions.addAll(Collections.nCopies(8, Action.LOAD));
    actions.add(Action.TRANSACTION);
    actions.add(Action.TAG);
    actions.addAll(Collections.nCopies(2, Action.EXPIRE));
    if (renames) {
      actions.add(Action.RENAME);
    }
    Collections.shuffle(actions, random);
    List<Step> steps = new ArrayList<>();
    for (Action action : actions) {
      // A load is likeliest to be stale on the table that the other process commits to.
      boolean strays = random.nextInt(100) < (action == Action.LOAD ? 70 : 15);
      steps.add(new Step(action, strays ? 1 - ownTable : ownTable, random.nextBoolean()));
    }
    return steps;
  }
}
