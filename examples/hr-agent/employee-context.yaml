# For real use, replace the lookup with an http step that asks your HR system.
kind: Workflow
metadata:
  name: employee-context
spec:
  description: Gives the agent four fields of the signed-in employee's profile.
  steps:
    - name: find the profile
      lookup:
        file: tables/employees.csv
        where:
          userAadObjectId: ${metadata.userAadObjectId}
        ignoreCase: true
      as: profile

    - name: is the user unknown
      if: profile == null
      then:
        - name: give no context
          note: No profile has this user's id.
          respond: {}

    - name: give the context
      respond:
        additionalContext: |
          Employee profile
          Country: ${profile.country}
          Employment category: ${profile.employmentCategory}
          Preferred language: ${profile.preferredLanguage}
          Onboarding stage: ${profile.onboardingStage}
