import java.util.List;
import org.openapitools.client.ApiClient;
import org.openapitools.client.api.JobsApi;
import org.openapitools.client.api.VectorApi;
import org.openapitools.client.model.AbsRequest;
import org.openapitools.client.model.AxpyRequest;
import org.openapitools.client.model.Dtype;
import org.openapitools.client.model.Job;
import org.openapitools.client.model.JobRequest;
import org.openapitools.client.model.Step;
import org.openapitools.client.model.Tensor;

/** A user's program on a client that openapi-generator made. Each HTTP library has its own class Connection. */
public final class Calls {
    private Calls() {}

    public static void main(String[] arguments) throws Exception {
        ApiClient client = Connection.to(System.getenv("WARPLINE_URL"), System.getenv("WARPLINE_KEY"));
        Tensor values = new Tensor().dtype(Dtype.FLOAT32).data(List.of(1, 2, 3));
        new VectorApi(client).abs(new AbsRequest().x(values).store("generated-x"), null, null);

        AxpyRequest axpy =
                new AxpyRequest().x("generated-x").y(List.of(10, 20, 30)).alpha(0.5);
        Tensor sum = new VectorApi(client).axpy(axpy, null, null).getOutputs().get("result");
        System.out.println(sum.getDtype() + " " + sum.getData());

        Job stored = new VectorApi(client).axpy(axpy.store("generated-sum"), null, null);
        System.out.println(stored.getStored().get("generated-sum").getShape());

        Step total = new Step().id("total").op("sum");
        total.putAdditionalProperty("x", "generated-sum");
        Job job = new JobsApi(client).runJob(new JobRequest().addStepsItem(total), null, null, null, null, null);
        System.out.println(job.getOutputs().get("total").getData());
    }
}
