import java.time.Instant;
import org.lmsrec.*;

public class Readme {
    public static void main(String[] args) {
        try (var engine = Engine.open("my-home")) {
            for (var learner : new String[] {"ann", "bob", "cy", "dee", "eve"}) {
                engine.record(
                        LmsRecord.enrolment(learner, "algebra").time(Instant.parse("2025-01-06T09:00:00Z")),
                        LmsRecord.enrolment(learner, "calculus").time(Instant.parse("2025-03-03T09:00:00Z")));
            }
            engine.record(LmsRecord.enrolment("zoe", "algebra"));
            engine.train();
            for (var item : engine.recommend("zoe").items()) {
                System.out.println(item.id() + ": " + item.reason().text());
            }
        }
    }
}
