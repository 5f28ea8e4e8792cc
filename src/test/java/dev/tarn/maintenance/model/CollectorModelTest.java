package dev.tarn.maintenance.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The model test of docs/fault-testing.md, which also describes its flags. */
@Tag("slow")
class CollectorModelTest {
  private static final long FIRST_SEED = Long.getLong("model.seed", 1);
  private static final int RUNS = Integer.getInteger("model.runs", 2);
  private static final int STEPS = Integer.getInteger("model.steps", 150);
  private static final String LAUNCHER = System.getProperty("model.launcher");

  @Test
  void deletesNoFileThatIsNeededAndInTheEndEveryOther() {
    Multiset<String> events = TreeMultiset.create();
    try (Servers servers =
        LAUNCHER == null ? Servers.Current.start() : Servers.Earlier.start(Path.of(LAUNCHER))) {
      for (long seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
        new Run(new Session(servers, events)).play(seed, STEPS);
      }
    } finally {
      System.out.println("Events of the model test: " + events);
    }

    assertThat(events.elementSet())
        .as("what took effect; a shorter run proves too little")
        .containsAll(Arrays.stream(Write.values()).map(Write::name).toList())
        .containsAll(Arrays.stream(Run.Step.values()).map(Run.Step::name).toList())
        .contains("RESTORE", "read failed", "GET held", "DELETE held", "ADD_AGAIN refused");
  }
}
