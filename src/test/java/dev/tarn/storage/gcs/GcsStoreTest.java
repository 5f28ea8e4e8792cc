package dev.tarn.storage.gcs;

import dev.tarn.storage.Location;
import dev.tarn.storage.StoreContract;
import dev.tarn.storage.adls.AzureSettings;
import dev.tarn.storage.s3.AwsSettings;
import dev.tarn.testing.Deployment;
import org.junit.jupiter.api.Test;

class GcsStoreTest {
  @Test
  void keepsTheContractOfAStore() {
    Location folder = Location.parse("gs://" + Deployment.newBucket() + "/t");
    StoreContract.check(
        StoreContract.open(folder, AwsSettings.DEFAULT, AzureSettings.DEFAULT), folder);
  }
}
