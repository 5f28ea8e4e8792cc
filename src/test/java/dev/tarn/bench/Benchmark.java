package dev.tarn.bench;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** What {@code ./mvnw -Pbench verify} runs. It reports, and a missed target does not fail it. */
class Benchmark {
  @Test
  void run() throws IOException {
    Plan plan = Plan.fromProperties();
    Report report = Report.start(plan);
    if (!plan.workloads().isEmpty()) {
      report.add(new Rates(plan).againstBaseline());
    }
    if (plan.parts().contains("nessie") && plan.nessie().isPresent()) {
      report.add(new Rates(plan).againstNessie(plan.nessie().get()));
    }
    if (plan.parts().contains("vended")) {
      report.add(new VendedLoads(plan).measure());
    }
    if (plan.parts().contains("federated")) {
      report.add(new FederatedLoads(plan).measure());
    }
    if (plan.parts().contains("round-trips")) {
      report.add(new RoundTrips(plan).measure());
    }
    if (plan.parts().contains("start")) {
      report.add(new Starts(plan).measure());
    }
    if (plan.parts().contains("unpaged")) {
      report.add(new Scale(plan).unpagedList());
    }
    if (plan.parts().contains("scale")) {
      report.add(new Scale(plan).largeAgainstSmall());
    }
    if (plan.parts().contains("browse")) {
      report.add(new Browsing(plan).measure());
    }
    if (plan.parts().contains("collect")) {
      report.add(new Collecting(plan).measure());
    }
    if (plan.parts().contains("events")) {
      report.add(new EventDelays(plan).measure());
    }
    System.out.println("\n" + report.markdown() + "\nWritten to " + Plan.OUTPUT);
  }
}
