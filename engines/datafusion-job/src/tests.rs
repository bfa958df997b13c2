use pipeline_test::prelude::*;

pipeline! {
    extern "datafusion" fn top_domains(users: { email: String }, top: usize) -> { domain: String, users: i64 }
        = crate::top_domains in crate::session();
}

pipeline_test! {
    test ranks_domains_whatever_their_case {
        given users = [(email), ("ann@b.org"), ("bo@B.ORG"), ("cy@c.org"), ("di@a.org"), ("nobody")];
        expect top_domains(users, 2) == [(domain, users), ("b.org", 2), ("a.org", 1)] in order;
    }

    #[cases(32)]
    test agrees_with_a_plain_model {
        given users = any(email: String in ["ann@a.org", "bo@A.org", "x@y@b.org", "cy@c.org", "@", ""]);
        expect top_domains(users, 2) == users
            .flat_map(domain = |email| email.rsplit_once('@').map(|(_, domain)| domain.to_lowercase()))
            .group_by(domain)
            .agg(users = count())
            .sort_by(desc(users), domain)
            .limit(2);
    }
}
